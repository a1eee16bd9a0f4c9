/* A connection to PostgreSQL. No message from here holds the password. */
#ifndef KP_REMOTE_POSTGRES_CONNECTION_H
#define KP_REMOTE_POSTGRES_CONNECTION_H

#include "remote/remote.h"

#include <libpq-fe.h>

/* The source's `state`. */
typedef struct kp_postgres {
    PGconn *connection;
    bool is_utf8; /* so it orders and measures text as Spark does */
    bool has_snapshot;
    bool is_stored;   /* the table's rows have a physical order, unlike a view's */
    kp_error failure; /* that ended the connection */
} kp_postgres;

KP_MUST_CHECK kp_status kp_postgres_connect(kp_source *source, kp_error *error);

/* From here on, every query sees the data as it is now. `locked` is the table, or NULL. */
KP_MUST_CHECK kp_status kp_postgres_take_snapshot(kp_source *source, const char *locked,
                                                  kp_error *error);

/* A dialect method. Takes several statements; what they set ends with the last. */
kp_status kp_postgres_query(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                            kp_error *error);

/* The text has no zero byte. */
void kp_postgres_add_literal(const kp_source *source, kp_text text, kp_buffer *sql);

void kp_postgres_close(kp_source *source);

#endif

/* A connection to PostgreSQL. No message from here holds the password. */
#ifndef KP_SQL_POSTGRES_CONNECTION_H
#define KP_SQL_POSTGRES_CONNECTION_H

#include "sql/remote.h"

#include <libpq-fe.h>

#define KP_POSTGRES_RELATIONS                                                        \
    "pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace WHERE relkind IN " \
    "('r', 'p', 'v', 'm', 'f')"
#define KP_POSTGRES_FULL_NAME "quote_ident(nspname) || '.' || quote_ident(relname)"

/* The source's `state`. */
typedef struct kp_postgres {
    PGconn *connection;
    bool is_utf8; /* so it orders and measures text as Spark does */
    long version;
    const char *select; /* a query of all that may be read of the table */
    bool has_snapshot;
    bool locks_late;  /* a query may read a table that is not locked yet */
    bool is_stored;   /* the table's rows have a physical order, unlike a view's */
    kp_error failure; /* that ended the connection */
} kp_postgres;

KP_MUST_CHECK kp_status kp_postgres_connect(kp_source *source, kp_error *error);

/* Takes several statements. What they set and lock ends with the next call, unless they end in
 * SAVEPOINT fresh. */
kp_status kp_postgres_query(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                            kp_error *error);

/* Likewise, while the last query's settings and locks still hold. */
kp_status kp_postgres_follow_up(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                                kp_error *error);

/* The text has no zero byte. */
void kp_postgres_add_literal(const kp_source *source, kp_text text, kp_buffer *sql);

void kp_postgres_close(kp_source *source);

#endif

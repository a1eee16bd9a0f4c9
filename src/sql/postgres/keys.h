/* Keys and bounds that compare in PostgreSQL as they do here. */
#ifndef KP_SQL_POSTGRES_KEYS_H
#define KP_SQL_POSTGRES_KEYS_H

#include "sql/remote.h"

/* The type of the part's key, when it meets those of other tables. */
const char *kp_postgres_key_type(const kp_remote_part *part);

/* Dialect methods. */
kp_obstacle kp_postgres_add_key(kp_source *source, const kp_remote_part *part, kp_buffer *sql);
kp_obstacle kp_postgres_add_bound(kp_source *source, const kp_remote_part *part, int sign,
                                  kp_buffer *sql);
void kp_postgres_add_lookup(const kp_remote_part *part, const char *key, const char *value,
                            kp_buffer *sql);

#endif

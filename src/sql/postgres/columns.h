/* PostgreSQL's types as Spark's. */
#ifndef KP_SQL_POSTGRES_COLUMNS_H
#define KP_SQL_POSTGRES_COLUMNS_H

#include "sql/remote.h"

/* Adds those of the table with this oid that the role may read. */
KP_MUST_CHECK kp_status kp_postgres_add_columns(kp_source *source, const char *oid,
                                                kp_error *error);

/* Adds the system column with this name, as a locator. False when out of memory. */
KP_MUST_CHECK bool kp_postgres_add_locator(kp_source *source, const char *name, const char *sql);

/* A dialect method. */
kp_status kp_postgres_find_arrays(kp_source *source, const kp_field *field, bool *has_arrays,
                                  kp_error *error);

#endif

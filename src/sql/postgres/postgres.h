/* Tables of PostgreSQL, through libpq. */
#ifndef KP_SQL_POSTGRES_POSTGRES_H
#define KP_SQL_POSTGRES_POSTGRES_H

#include "sql/remote.h"

/* Fills in the source's `remote`, starting with its `dialect`. */
KP_MUST_CHECK kp_status kp_postgres_open(kp_source *source, kp_error *error);

#endif

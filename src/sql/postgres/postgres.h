/* Tables of PostgreSQL, through libpq. */
#ifndef KP_SQL_POSTGRES_POSTGRES_H
#define KP_SQL_POSTGRES_POSTGRES_H

#include "sql/remote.h"

extern const kp_dialect_methods kp_postgres_dialect;

#endif

/* Tables of an SQLite file. Their rows always stream, since no network is in the way. */
#ifndef KP_SQL_SQLITE_SQLITE_H
#define KP_SQL_SQLITE_SQLITE_H

#include "sql/remote.h"

extern const kp_dialect_methods kp_sqlite_dialect;

#endif

/* Tables of an SQLite file. Their rows always stream, since no network is in the way. */
#ifndef KP_SQL_SQLITE_H
#define KP_SQL_SQLITE_H

#include "sql/remote.h"

/* Fills in the source's `remote`, starting with its `dialect`. */
KP_MUST_CHECK kp_status kp_sqlite_open(kp_source *source, kp_error *error);

#endif

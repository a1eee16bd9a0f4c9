/* Loading DuckDB's extensions from disk. None is ever downloaded, and DuckDB checks each one's
 * signature. */
#ifndef KP_DUCKDB_EXTENSIONS_H
#define KP_DUCKDB_EXTENSIONS_H

#include "duckdb/database.h"

/* `purpose` is what needs it, such as "reading a workbook". Loading one again does nothing. */
KP_MUST_CHECK kp_status kp_extension_load(kp_database *database, const char *name,
                                          const char *purpose, kp_error *error);

#endif

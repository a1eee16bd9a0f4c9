/* Exported rows as a query of DuckDB's, in which each column has its stored type. */
#ifndef KP_ENGINE_EXPORT_QUERY_H
#define KP_ENGINE_EXPORT_QUERY_H

#include "duckdb/database.h"
#include "engine/export.h"

/* The rows are in KP_FORM_DISPLAY. */
void kp_export_add_select(const kp_export *rows, kp_buffer *sql);

/* Opens the database and runs `sql`, which holds that SELECT, or is NULL for want of memory. The
 * database and the result start zeroed, and the caller frees them even after an error. */
KP_MUST_CHECK kp_status kp_export_query(const kp_export *rows, const char *sql,
                                        kp_database *database, duckdb_result *result,
                                        kp_error *error);

#endif

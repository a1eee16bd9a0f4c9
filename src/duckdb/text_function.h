/* A text table within DuckDB, as the parallel table function kp_text(), so that DuckDB never reads
 * text by a grammar of its own. Its columns are `kp_row`, `kp_line`, and c0, c1, ... as VARCHAR. */
#ifndef KP_DUCKDB_TEXT_FUNCTION_H
#define KP_DUCKDB_TEXT_FUNCTION_H

#include "duckdb/database.h"
#include "formats/text/table.h"

/* Makes kp_text() give these rows, or all for NULL, in the source's database. */
KP_MUST_CHECK kp_status kp_text_function_begin(kp_source *source, kp_text_table *table,
                                               const kp_row_set *rows, kp_error *error);

/* Follows a query that may have used kp_text(), whose result was `status`. A scan that fails just
 * ends, so only this tells whether the query saw all its rows. */
KP_MUST_CHECK kp_status kp_text_function_end(kp_database *database, kp_status status,
                                             kp_error *error);

/* The share of the rows that were given since the last call. Any thread may ask. */
double kp_text_function_take_share(const kp_database *database);

#endif

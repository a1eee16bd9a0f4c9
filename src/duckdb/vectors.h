/* DuckDB's vectors as the kernel's columns, without a copy where they already agree. */
#ifndef KP_DUCKDB_VECTORS_H
#define KP_DUCKDB_VECTORS_H

#include "duckdb/types.h"

/* Makes a column of kp_sql_type_kind(type). It points into the vector and `arena`. False when out
 * of memory. */
KP_MUST_CHECK bool kp_column_from_vector(duckdb_vector vector, const kp_sql_type *type,
                                         size_t count, kp_arena *arena, kp_buffer *scratch,
                                         kp_column *column);

#endif

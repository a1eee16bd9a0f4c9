/* DuckDB's vectors as the values that filters compute with. */
#ifndef KP_DUCKDB_VALUES_H
#define KP_DUCKDB_VALUES_H

#include "duckdb/types.h"
#include "value/value.h"

/* The type that Spark reads such a Parquet column as. False when out of memory. */
KP_MUST_CHECK bool kp_value_type_of(const kp_sql_type *stored, kp_arena *arena, kp_type *type);

/* Adds a DuckDB type that holds the values of `type` as kp_value does: BOOLEAN; BIGINT for all else
 * in `integer`, dates and intervals too; DOUBLE; DECIMAL(p, s); VARCHAR; BLOB; lists; maps; and
 * structs with the members m0, m1, ... Void, opaque and an empty struct are BOOLEAN. */
void kp_sql_add_value_type(kp_buffer *sql, kp_type type);

/* Makes a column in KP_FORM_VALUE, which points into the flat vector and `arena`. The vector has
 * the type above, or one that kp_value_type_of turns into `type`; any integer type up to HUGEINT
 * serves for a decimal's digits. False when out of memory. */
KP_MUST_CHECK bool kp_values_from_vector(duckdb_vector vector, const kp_type *type, size_t count,
                                         kp_arena *arena, kp_column *column);

#endif

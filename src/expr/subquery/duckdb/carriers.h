/* DuckDB only moves, compares and adds our values, so a few of its types can carry all of Spark's.
 * In each, values have Spark's order. Dates are their days, and decimals lose their point. */
#ifndef KP_EXPR_SUBQUERY_DUCKDB_CARRIERS_H
#define KP_EXPR_SUBQUERY_DUCKDB_CARRIERS_H

#include "expr/subquery/duckdb/database.h"
#include "value/value.h"

typedef enum kp_carrier {
    KP_CARRY_BOOLEAN,
    KP_CARRY_BIGINT,
    KP_CARRY_DOUBLE,
    KP_CARRY_WIDE,
    KP_CARRY_BLOB,
    KP_CARRIER_COUNT,
} kp_carrier;

kp_carrier kp_carrier_of(const kp_type *type);

const char *kp_carrier_name(kp_carrier carrier);

/* The caller destroys it. */
duckdb_logical_type kp_carrier_type(kp_carrier carrier);

/* Puts a value into a vector of its carrier. False when out of memory, as is the next. */
KP_MUST_CHECK bool kp_carry(duckdb_vector vector, size_t row, const kp_type *type,
                            const kp_value *value, bool as_key, kp_buffer *scratch);

/* Makes a column in KP_FORM_VALUE, which points into the vector and `arena`. An array of doubles
 * may also come as DuckDB's own list. */
KP_MUST_CHECK bool kp_carried_column(duckdb_vector vector, size_t count, const kp_type *type,
                                     kp_arena *arena, kp_column *column);

#endif

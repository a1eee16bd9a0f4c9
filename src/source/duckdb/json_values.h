/* JSON values as keys and as text to show.
 *
 * JSON has no column types, so a scalar is compared by its text, as Spark compares a column of
 * mixed types: 1, 1.0 and "1" are one key. Integers keep every digit. The order of an object's
 * members doesn't count, and nor does a member that is null. */
#ifndef KP_SOURCE_DUCKDB_JSON_VALUES_H
#define KP_SOURCE_DUCKDB_JSON_VALUES_H

#include "base/arena.h"

/* Replaces a value as DuckDB writes it (valid, without spaces) by its key or its text; null has no
 * `data`. */
KP_MUST_CHECK kp_status kp_json_value_convert(kp_text *value, bool as_key, kp_arena *arena,
                                              kp_buffer *scratch, kp_error *error);

#endif

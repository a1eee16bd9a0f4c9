/* JSON values as keys and as text to show.
 *
 * JSON has no column types, so a scalar is compared by its text, as Spark compares a column of
 * mixed types: 1, 1.0 and "1" are one key. Integers keep every digit, however
 * they are written. The order of an object's
 * members doesn't count, and nor does a member that is null. */
#ifndef KP_DUCKDB_JSON_VALUES_H
#define KP_DUCKDB_JSON_VALUES_H

#include "base/arena.h"

/* Replaces a value as DuckDB writes it (valid, without spaces) by its key or its text; null has no
 * `data`. */
KP_MUST_CHECK kp_status kp_json_value_convert(kp_text *value, bool as_key, kp_arena *arena,
                                              kp_buffer *scratch, kp_error *error);

/* Likewise for a key. DuckDB rounds a number that has a point or an exponent, so integers are taken
 * from the same value as it is `written`. */
KP_MUST_CHECK kp_status kp_json_key_convert(kp_text *value, kp_text written, kp_arena *arena,
                                            kp_buffer *scratch, kp_error *error);

/* If the word is a number that equals an integer, adds that integer's key; else false. */
bool kp_json_add_integer(kp_buffer *out, kp_text word);

#endif

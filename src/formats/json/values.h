/* JSON values as keys and as text to show.
 *
 * JSON has no column types, so a scalar is compared by its text, as Spark compares a column of
 * mixed types: 1, 1.0 and "1" are one key. Integers keep every digit, however they are written.
 * The order of an object's members doesn't count, and nor does a member that is null. */
#ifndef KP_FORMATS_JSON_VALUES_H
#define KP_FORMATS_JSON_VALUES_H

#include "base/arena.h"

typedef enum kp_json_form {
    KP_JSON_KEY,
    KP_JSON_TEXT,     /* what a string says, or the spelling of another value */
    KP_JSON_SPELLING, /* see spelling.h; null is a word like any other */
} kp_json_form;

/* Replaces a valid value, as a file has it, by that form of it; null has no `data`. */
KP_MUST_CHECK kp_status kp_json_convert(kp_text *value, kp_json_form form, kp_arena *arena,
                                        kp_buffer *scratch, kp_error *error);

/* Likewise to a key or to text, for a value whose spelling is settled: no number is rounded. */
KP_MUST_CHECK kp_status kp_json_value_convert(kp_text *value, bool as_key, kp_arena *arena,
                                              kp_buffer *scratch, kp_error *error);

/* If the word is a number that equals an integer, adds that integer's key; else false. */
bool kp_json_add_integer(kp_buffer *out, kp_text word);

#endif

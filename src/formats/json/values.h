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

/* What becomes of a number with a point or an exponent. A key knows only the first and the last. */
typedef enum kp_json_numbers {
    KP_JSON_ROUNDED,    /* it is spelt as its double */
    KP_JSON_UNROUNDED,  /* likewise, unless that has other digits */
    KP_JSON_AS_THEY_ARE /* in a value whose spelling is settled */
} kp_json_numbers;

/* Replaces a valid value, as a file has it, by that form of it; null has no `data`. */
KP_MUST_CHECK kp_status kp_json_convert(kp_text *value, kp_json_form form, kp_json_numbers numbers,
                                        kp_arena *arena, kp_buffer *scratch, kp_error *error);

/* If the word is a number that equals an integer, adds that integer's key; else false. */
bool kp_json_add_integer(kp_buffer *out, kp_text word);

#endif

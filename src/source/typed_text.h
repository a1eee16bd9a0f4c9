/* One text as a number, a boolean, a date or a timestamp. Unlike a cast, this rounds nothing into
 * an integer or a decimal, since that would merge different keys. */
#ifndef KP_SOURCE_TYPED_TEXT_H
#define KP_SOURCE_TYPED_TEXT_H

#include "base/value.h"
#include "check/container.h"

/* Whether the text is of the type, which is not a string. `value` is as in a kp_value, with the
 * bits of a double, but a timestamp is in nanoseconds. */
KP_MUST_CHECK bool kp_typed_text_read(const kp_declared_type *type, kp_text text, kp_int128 *value);

/* Of a number's digits, without the zeros at either end. */
typedef struct kp_digits {
    int64_t significant;
    int64_t whole;    /* places before the point */
    int64_t fraction; /* and after it */
} kp_digits;

/* False unless the text is a finite number. */
bool kp_typed_text_digits(kp_text text, kp_digits *digits);

/* Adds what such a text looks like, for a message. */
void kp_typed_text_describe(const kp_declared_type *type, kp_buffer *words);

#endif

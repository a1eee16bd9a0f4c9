/* One text as a number, a boolean, a date, a timestamp or a UUID. Unlike a cast, this rounds
 * nothing into an integer or a decimal, since that would merge different keys. */
#ifndef KP_VALUE_PARSE_H
#define KP_VALUE_PARSE_H

#include "value/value.h"

/* Whether the text is of the type, which is not a string. `value` is as in a kp_value, with the
 * bits of a double, but a timestamp is in nanoseconds. */
KP_MUST_CHECK bool kp_parse(const kp_type *type, kp_text text, kp_int128 *value);

/* Likewise, where a number may have a currency, a percent sign and commas. */
KP_MUST_CHECK bool kp_parse_lax(const kp_type *type, kp_text text, kp_int128 *value);

/* As databases print them: \x0a1b. `bytes` has room for half the text. */
KP_MUST_CHECK bool kp_parse_bytes(kp_text text, char *bytes, size_t *size);

/* A boolean, a number, a date or a timestamp of microseconds, as PostgreSQL prints it: a date may
 * be infinite, BC, or past the year 9999. */
KP_MUST_CHECK bool kp_parse_printed(const kp_type *type, kp_text text, kp_value *value);

/* Adds what such a text looks like, for a message. */
void kp_parse_describe(const kp_type *type, kp_buffer *words);

/* Adds what follows a quoted value of the key's `part` that is not of the type, or for NULL is no
 * bound of a period. */
void kp_add_misfit(const char *part, const kp_type *type, const char *reason, kp_buffer *words);

#endif

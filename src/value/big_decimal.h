/* The digits of a decimal of more than 38, as the fewest bytes of two's complement, highest first.
 * So equal numbers have equal bytes. */
#ifndef KP_VALUE_BIG_DECIMAL_H
#define KP_VALUE_BIG_DECIMAL_H

#include "base/arena.h"
#include "value/value.h"

/* The most zeros that are added to a number, to rescale or to print it. */
enum { KP_MOST_PADDING = 1000 };

/* Drops the bytes that only repeat the sign. No bytes at all are 0. */
kp_text kp_big_trim(kp_text bytes);

/* Takes trimmed bytes. False when they are more than 16. */
bool kp_big_to_int128(kp_text bytes, kp_int128 *number);

/* These have no `data` when out of memory. */
kp_text kp_big_of_int128(kp_int128 number, kp_arena *arena);
kp_text kp_big_add_zeros(kp_text bytes, int count, kp_arena *arena);

/* As kp_decimal_add_text, but with an exponent for a scale that is negative or vast. */
void kp_big_add_text(kp_buffer *out, kp_text bytes, int scale);

#endif

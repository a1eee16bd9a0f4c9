/* Decimal numbers as exact fractions, whatever the locale. */
#ifndef KP_MODEL_DECIMAL_H
#define KP_MODEL_DECIMAL_H

#include "base/buffer.h"

/* Holds the product of any two counts. */
__extension__ typedef unsigned __int128 kp_wide;

/* Reads a number without a sign, such as 250, .5 or 9.95e-1. The denominator is the least power of
 * ten that will do. False for other text, and when either part needs more than 64 bits. */
KP_MUST_CHECK bool kp_decimal_parse(const char *text, uint64_t *numerator, uint64_t *denominator);

/* The denominator is a power of ten. */
void kp_decimal_write(kp_buffer *out, uint64_t numerator, uint64_t denominator);

#endif

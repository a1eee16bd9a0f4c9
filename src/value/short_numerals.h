/* The numerals that most cells hold, read 64 at once: a minus or none, then up to
 * KP_NARROW_PRECISION bytes that are digits, but for a point before the last. number_text.h reads
 * every numeral, and these alike. */
#ifndef KP_VALUE_SHORT_NUMERALS_H
#define KP_VALUE_SHORT_NUMERALS_H

#include "value/type.h"

typedef struct kp_short_numerals {
    int64_t digits[64]; /* with the sign, and without the point */
    int64_t scales[64];
} kp_short_numerals;

/* Reads `texts[i]` for each bit i of `rows`, and returns the bits of those that are such. */
uint64_t kp_read_short_numerals(const kp_text *texts, uint64_t rows, kp_short_numerals *out);

#endif

/* The digits of floats and doubles, and how Java writes them. Spark also rounds them by way of
 * these digits. */
#ifndef KP_VALUE_REAL_TEXT_H
#define KP_VALUE_REAL_TEXT_H

#include "value/value.h"

typedef struct kp_digits {
    int64_t unscaled; /* with the sign, and no zero at its end */
    int scale;
} kp_digits;

/* The fewest digits that stand for a finite value of `kind`, KP_TYPE_FLOAT or KP_TYPE_DOUBLE. */
kp_digits kp_real_digits(double value, kp_type_kind kind);

/* Likewise, without the digit more that Java gives a few values. */
kp_digits kp_real_least_digits(double value, kp_type_kind kind);

/* A finite size to `count` digits, at most 18, with any zeros at their end. */
kp_digits kp_real_rounded(double size, int count);

/* The fewest digits, maybe with zeros after them, of the double nearest to a positive number of up
 * to 18. It is quick, and false for the rare number that it can't decide. */
bool kp_digits_shorten(kp_digits number, kp_digits *shortest);

enum { KP_REAL_SIZE = 32 };

/* Writes digits that have no sign as JSON does, or else as 1.0, 0.0001 and 1e+16. Gives their end.
 */
char *kp_digits_put(char *out, kp_digits digits, bool is_json);

/* As in 1.0, 0.001, 1.0E7, -Infinity and NaN. */
void kp_real_add_text(kp_buffer *out, double value, kp_type_kind kind);

#endif

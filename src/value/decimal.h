/* Decimals: integers of up to 38 digits, with a scale that their type knows. */
#ifndef KP_VALUE_DECIMAL_H
#define KP_VALUE_DECIMAL_H

#include "value/value.h"

typedef enum kp_rounding {
    KP_HALF_UP, /* away from zero */
    KP_HALF_EVEN,
    KP_FLOOR,
    KP_CEILING,
} kp_rounding;

extern const kp_int128 kp_powers_of_ten[];

/* For an exponent from 0 to 38. */
static inline kp_int128 kp_power_of_ten(int64_t exponent) {
    return kp_powers_of_ten[exponent];
}

static inline bool kp_decimal_fits(kp_int128 value, int precision) {
    const kp_int128 limit = kp_power_of_ten(precision);
    return value > -limit && value < limit;
}

/* Divides by ten to the power of `count`, which is not negative and may be huge. */
kp_int128 kp_drop_digits(kp_int128 value, int64_t count, kp_rounding rounding);

/* From any scale to that of `type`, rounding half up. False when the type can't hold it. */
bool kp_decimal_rescale(kp_int128 value, int64_t scale, const kp_type *type, kp_int128 *out);

/* The nearest value of `kind`, which is KP_TYPE_FLOAT or KP_TYPE_DOUBLE. Takes any scale. */
double kp_decimal_to_real(kp_int128 value, int64_t scale, kp_type_kind kind);

/* With all `scale` digits after the point, and never an exponent. */
void kp_decimal_add_text(kp_buffer *out, kp_int128 value, int scale);

#endif

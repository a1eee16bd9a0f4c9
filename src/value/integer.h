/* The ranges of the four integer types. */
#ifndef KP_VALUE_INTEGER_H
#define KP_VALUE_INTEGER_H

#include "value/value.h"

static inline int kp_integer_bits(kp_type_kind kind) {
    return 8 << (kind - KP_TYPE_TINYINT);
}

static inline int64_t kp_integer_most(kp_type_kind kind) {
    return INT64_MAX >> (64 - kp_integer_bits(kind));
}

static inline bool kp_integer_fits(kp_int128 value, kp_type_kind kind) {
    return value <= kp_integer_most(kind) && value >= -kp_integer_most(kind) - 1;
}

/* Java's (long): toward zero, at most to the end of the range, and 0 for NaN. */
static inline int64_t kp_saturated_bigint(double value) {
    if (value > -0x1p63 && value < 0x1p63) {
        return (int64_t)value;
    }
    return value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0;
}

#endif

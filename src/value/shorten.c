#include "base/vector.h"
#include "value/decimal.h"
#include "value/real_text.h"

#include <float.h>

enum { GAP_BITS = 72, FIVES_AT_ONCE = 22, LARGEST_SCALE = 280 };

static int bit_count(kp_int128 number) {
    const uint64_t high = (uint64_t)(number >> 64);
    return high != 0 ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)number);
}

/* The first GAP_BITS bits of 5^exponent, all but the last few of them right. */
static kp_int128 leading_bits_of_five_to(int64_t exponent) {
    kp_int128 bits = (kp_int128)1 << (GAP_BITS - 1);
    for (int64_t left = llabs(exponent); left > 0; left -= FIVES_AT_ONCE) {
        const int64_t fives = KP_MIN(left, FIVES_AT_ONCE);
        const kp_int128 factor = kp_power_of_ten(fives) >> fives;
        bits = exponent > 0 ? bits * factor : (bits << bit_count(factor)) / factor;
        bits >>= bit_count(bits) - GAP_BITS;
    }
    return bits;
}

static bool is_near(kp_int128 a, kp_int128 b) {
    return (a > b ? a - b : b - a) < (kp_int128)1 << (GAP_BITS - 12);
}

/* Programs mostly print doubles with 16 or 17 digits, and kp_real_least_digits is slow for those.
 * Here the number is an integer, in units such that its last digit is worth 2^shift and
 * neighbouring doubles are `gap` apart. The gap is not exact, so this gives up near any tie. */
bool kp_digits_shorten(kp_digits number, kp_digits *shortest) {
    for (; number.unscaled > 0 && kp_decimal_fits(number.unscaled, DBL_DECIMAL_DIG - 1);
         number.scale++) {
        number.unscaled *= 10;
    }
    if (number.unscaled <= 0 || abs(number.scale) > LARGEST_SCALE ||
        !kp_decimal_fits(number.unscaled, DBL_DECIMAL_DIG + 1)) {
        return false;
    }
    const int count = DBL_DECIMAL_DIG + !kp_decimal_fits(number.unscaled, DBL_DECIMAL_DIG);
    const int scale = number.scale;
    const kp_int128 digits = number.unscaled;
    const kp_int128 gap = leading_bits_of_five_to(scale);
    int shift = DBL_MANT_DIG - 1 + GAP_BITS - bit_count(digits);
    shift += digits << shift < gap << (DBL_MANT_DIG - 1);
    const kp_int128 mantissa = ((digits << shift) + gap / 2) / gap;
    const kp_int128 real = mantissa * gap;
    /* Below a power of two, the gap is smaller. */
    if ((mantissa & (mantissa - 1)) == 0 || is_near(real - gap / 2, digits << shift) ||
        is_near(real + gap / 2, digits << shift)) {
        return false;
    }
    for (int64_t step = (int64_t)kp_power_of_ten(count - DBL_DIG); step > 0; step /= 10) {
        const kp_int128 width = (kp_int128)step << shift;
        const int64_t nearest = (int64_t)((real + width / 2) >> shift) / step;
        const kp_int128 miss = KP_MAX(real - nearest * width, nearest * width - real);
        if (is_near(miss, gap / 2) || (miss < gap / 2 && is_near(miss, width / 2))) {
            return false;
        }
        if (miss < gap / 2) {
            *shortest = (kp_digits){nearest * step, scale};
            return true;
        }
    }
    return false;
}

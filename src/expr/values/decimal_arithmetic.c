#include "expr/values/decimal_arithmetic.h"

#include "base/vector.h"
#include "value/decimal.h"

#include <gmp.h>

enum { LEAST_KEPT_SCALE = 6 };

/* Past 38 digits, Spark gives up digits of the fraction. */
static kp_type adjusted_type(int whole, int scale) {
    if (whole + scale <= KP_MOST_PRECISION) {
        return kp_decimal_type(whole + scale, scale);
    }
    const int least = KP_MIN(scale, LEAST_KEPT_SCALE);
    return kp_decimal_type(KP_MOST_PRECISION, KP_MAX(KP_MOST_PRECISION - whole, least));
}

kp_type kp_decimal_result_type(kp_operation operation, kp_type left, kp_type right) {
    const int left_whole = left.precision - left.scale;
    const int right_whole = right.precision - right.scale;
    const int finer = KP_MAX(left.scale, right.scale);
    switch (operation) {
    case KP_ADD:
    case KP_SUBTRACT:
        return adjusted_type(KP_MAX(left_whole, right_whole) + 1, finer);
    case KP_MULTIPLY:
        return adjusted_type(left_whole + right_whole + 1, left.scale + right.scale);
    case KP_DIVIDE:
        return adjusted_type(left_whole + right.scale,
                             KP_MAX(LEAST_KEPT_SCALE, left.scale + right.precision + 1));
    case KP_DIVIDE_WHOLE:
        return adjusted_type(KP_MAX(left_whole + right.scale, 1), 0);
    default:
        return adjusted_type(KP_MIN(left_whole, right_whole), finer);
    }
}

/* The zeros to put after each operand, so that the operation on integers has this scale. */
typedef struct alignment {
    int left_zeros;
    int right_zeros;
    int scale;
} alignment;

static alignment align(kp_operation operation, int left, int right, int wanted) {
    if (operation == KP_MULTIPLY) {
        return (alignment){0, 0, left + right};
    }
    if (operation == KP_DIVIDE) { /* with one more digit, to round by */
        return (alignment){wanted + 1 + right - left, 0, wanted + 1};
    }
    const int finer = KP_MAX(left, right);
    return (alignment){finer - left, finer - right, operation == KP_DIVIDE_WHOLE ? 0 : finer};
}

static bool add_zeros(kp_int128 *value, int count) {
    if (count > KP_MOST_PRECISION || !kp_decimal_fits(*value, KP_MOST_PRECISION - count)) {
        return false;
    }
    *value *= kp_power_of_ten(count);
    return true;
}

/* False when 128 bits are too few. */
static bool compute_narrow(kp_operation operation, kp_int128 a, kp_int128 b, kp_int128 *out) {
    switch (operation) {
    case KP_ADD:
        return !__builtin_add_overflow(a, b, out);
    case KP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, out);
    case KP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, out);
    case KP_DIVIDE:
    case KP_DIVIDE_WHOLE:
        *out = a / b;
        return true;
    default:
        *out = a % b;
        *out += operation == KP_POSITIVE_REMAINDER && *out < 0 && b > 0 ? b : 0;
        return true;
    }
}

static void init_wide(mpz_t wide, kp_int128 value, int zeros) {
    const kp_int128 size = value < 0 ? -value : value;
    mpz_t digits;
    mpz_inits(wide, digits, NULL);
    mpz_import(digits, 1, 1, sizeof size, 0, 0, &size);
    mpz_ui_pow_ui(wide, 10, (unsigned long)zeros);
    mpz_mul(wide, wide, digits);
    if (value < 0) {
        mpz_neg(wide, wide);
    }
    mpz_clear(digits);
}

/* Leaves the result in `a`. */
static void compute_wide(kp_operation operation, mpz_t a, const mpz_t b) {
    switch (operation) {
    case KP_ADD:
        mpz_add(a, a, b);
        break;
    case KP_SUBTRACT:
        mpz_sub(a, a, b);
        break;
    case KP_MULTIPLY:
        mpz_mul(a, a, b);
        break;
    case KP_DIVIDE:
    case KP_DIVIDE_WHOLE:
        mpz_tdiv_q(a, a, b);
        break;
    default:
        (operation == KP_POSITIVE_REMAINDER && mpz_sgn(b) > 0 ? mpz_mod : mpz_tdiv_r)(a, a, b);
    }
}

static bool round_wide(mpz_t wide, int dropped, int precision, kp_int128 *out) {
    const int sign = mpz_sgn(wide);
    mpz_abs(wide, wide);
    if (dropped > 0) {
        mpz_t unit;
        init_wide(unit, 1, dropped - 1);
        mpz_tdiv_q(wide, wide, unit);
        mpz_add_ui(wide, wide, 5);
        mpz_tdiv_q_ui(wide, wide, 10);
        mpz_clear(unit);
    }
    if (mpz_sizeinbase(wide, 2) > 127) {
        return false;
    }
    *out = 0;
    mpz_export(out, NULL, 1, sizeof *out, 0, 0, wide);
    *out *= sign;
    return kp_decimal_fits(*out, precision);
}

bool kp_decimal_compute(kp_operation operation, kp_scaled left, kp_scaled right,
                        const kp_type *type, kp_int128 *out) {
    const alignment aligned = align(operation, left.scale, right.scale, type->scale);
    kp_int128 a = left.unscaled;
    kp_int128 b = right.unscaled;
    kp_int128 exact = 0;
    if (add_zeros(&a, aligned.left_zeros) && add_zeros(&b, aligned.right_zeros) &&
        compute_narrow(operation, a, b, &exact) && kp_decimal_fits(exact, KP_MOST_PRECISION)) {
        return kp_decimal_rescale(exact, aligned.scale, type, out);
    }
    mpz_t wide_a;
    mpz_t wide_b;
    init_wide(wide_a, left.unscaled, aligned.left_zeros);
    init_wide(wide_b, right.unscaled, aligned.right_zeros);
    compute_wide(operation, wide_a, wide_b);
    const bool fits = round_wide(wide_a, aligned.scale - type->scale, type->precision, out);
    mpz_clears(wide_a, wide_b, NULL);
    return fits;
}

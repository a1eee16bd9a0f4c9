#include "expr/values/temporal.h"

#include "expr/resolve.h"

#include <gmp.h>

kp_status kp_temporal_overflow(kp_evaluation *run, const kp_expr *at) {
    return KP_RAISE(run, at, "the result is out of range for %s; use a smaller amount",
                    kp_type_name(&run->arena, at->type));
}

int kp_cut_value(const kp_type *type, kp_value *value) {
    if (!kp_counts_nanoseconds(*type)) {
        return 0;
    }
    kp_int128 micros = value->decimal / KP_NANOS_PER_MICRO;
    int rest = (int)(value->decimal - micros * KP_NANOS_PER_MICRO);
    if (rest < 0 && !kp_is_interval(*type)) {
        micros--;
        rest += KP_NANOS_PER_MICRO;
    }
    /* Only 'infinity' is beyond them. */
    const bool fits = micros == (int64_t)micros;
    *value = (kp_value){.integer = fits ? (int64_t)micros : micros < 0 ? -INT64_MAX : INT64_MAX};
    return fits ? rest : 0;
}

static void init_magnitude(mpz_t number, kp_int128 value) {
    const kp_int128 magnitude = value < 0 ? -value : value;
    mpz_init(number);
    mpz_import(number, 1, 1, sizeof magnitude, 0, 0, &magnitude);
}

kp_int128 kp_scale_rounded(kp_int128 value, kp_int128 numerator, kp_int128 denominator) {
    mpz_t product;
    mpz_t factor;
    mpz_t divisor;
    init_magnitude(product, value * 2);
    init_magnitude(factor, numerator);
    init_magnitude(divisor, denominator);
    mpz_mul(product, product, factor);
    mpz_add(product, product, divisor);
    mpz_tdiv_q(product, product, divisor);
    mpz_tdiv_q_2exp(product, product, 1);
    kp_int128 magnitude = 0;
    if (mpz_sizeinbase(product, 2) > 100) {
        magnitude = (kp_int128)1 << 101;
    } else {
        mpz_export(&magnitude, NULL, 1, sizeof magnitude, 0, 0, product);
    }
    mpz_clears(product, factor, divisor, NULL);
    return (value < 0) ^ (numerator < 0) ^ (denominator < 0) ? -magnitude : magnitude;
}

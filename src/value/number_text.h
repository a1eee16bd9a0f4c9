/* Reading numbers from text as Spark does, whatever the locale, and without allocation. */
#ifndef KP_VALUE_NUMBER_TEXT_H
#define KP_VALUE_NUMBER_TEXT_H

#include "value/value.h"

/* A number of any size: `count` significant digits, as an integer, times ten to the `exponent`.
 * "-012.50" has the 3 digits "12.5", an exponent of -1 and a written scale of 2. */
typedef struct kp_exact {
    const char *digits; /* within the text, so the point may be among them */
    size_t count;       /* no zero at either end is counted; zero has none, and an exponent of 0 */
    int64_t exponent;
    int64_t written_scale; /* the digits after the point, less the exponent that was written */
    bool is_negative;      /* written with a minus, even if it is zero */
    bool is_plain_integer; /* written with neither point nor exponent */
    bool has_power;        /* written with an exponent */
} kp_exact;

/* A written exponent of more than 18 digits or so counts as this, or as its negative. */
#define KP_VAST_EXPONENT ((int64_t)1 << 60)

/* Without the spaces and ASCII control characters that a cast to an integer ignores. */
kp_text kp_trim_controls(kp_text text);

/* Reads a sign, digits with a point among them, and an exponent. */
bool kp_read_numeral(kp_text text, kp_exact *out);

/* Likewise between optional spaces. */
bool kp_read_exact(kp_text text, kp_exact *out);

/* The first `count` digits, at most 38, as an integer without sign; zeros follow the last. */
kp_int128 kp_exact_leading(const kp_exact *exact, size_t count);

/* Rounds half up to the type's scale. False when the type can't hold the result. */
bool kp_exact_to_decimal(const kp_exact *exact, const kp_type *type, kp_int128 *out);

/* The nearest value of `kind`, which is KP_TYPE_FLOAT or KP_TYPE_DOUBLE. */
double kp_exact_to_real(const kp_exact *exact, kp_type_kind kind);

/* As a cast to bigint: no point and no exponent. False too when it is out of range. */
bool kp_read_integer(kp_text text, int64_t *out);

/* As a cast to `kind`, which also takes NaN, inf, 1.5d and 0x1p3. */
bool kp_read_real(kp_text text, kp_type_kind kind, double *out);

#endif

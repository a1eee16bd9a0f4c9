#include "value/real_text.h"

#include "base/vector.h"
#include "value/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

kp_digits kp_real_rounded(double size, int count) {
    char text[48];
    snprintf(text, sizeof text, "%.*e", count - 1, size);
    kp_digits digits = {0};
    const char *at = text;
    for (; *at != 'e'; at++) {
        if (*at >= '0' && *at <= '9') {
            digits.unscaled = digits.unscaled * 10 + (*at - '0');
        }
    }
    digits.scale = count - 1 - (int)strtol(at + 1, NULL, 10);
    return digits;
}

static bool stands_for(kp_digits digits, double size, kp_type_kind kind) {
    return kp_decimal_to_real(digits.unscaled, digits.scale, kind) == size;
}

/* No two numbers of DBL_DIG digits are the same normal double, so fewer need not be tried. */
static kp_digits padded_digits(double size, kp_type_kind kind, bool is_least) {
    const bool is_float = kind == KP_TYPE_FLOAT;
    if (!is_float && size >= 1e-3 && size < 1e14) {
        const int scale = DBL_DIG - 1 - (int)floor(log10(size));
        const kp_digits guess = {llrint(size * (double)kp_power_of_ten(scale)), scale};
        if (kp_decimal_fits(guess.unscaled, DBL_DIG) && stands_for(guess, size, kind)) {
            return guess;
        }
    }
    /* A long double gets 18 digits near enough, and far sooner than printf does. */
    if (!is_float && size > 1e-250 && size < 1e250 && LDBL_MANT_DIG >= 64) {
        const int scale = DBL_DECIMAL_DIG - (int)floor(log10(size));
        const long double power = abs(scale) <= KP_MOST_PRECISION
                                      ? (long double)kp_power_of_ten(abs(scale))
                                      : powl(10, abs(scale));
        const kp_digits near = {llrintl(scale >= 0 ? size * power : size / power), scale};
        kp_digits shortest;
        if (kp_digits_shorten(near, &shortest)) {
            return shortest;
        }
    }
    int count = is_float ? FLT_DIG : DBL_DIG;
    if (size < (is_float ? FLT_MIN : DBL_MIN)) {
        count = is_least ? 1 : 2; /* Java writes two digits in any case */
    }
    kp_digits digits = kp_real_rounded(size, count);
    while (!stands_for(digits, size, kind)) {
        /* The gap above a power of two is twice that below, so the farther number may serve. */
        digits.unscaled++;
        if (!is_least || !stands_for(digits, size, kind)) {
            digits = kp_real_rounded(size, ++count);
        }
    }
    return digits;
}

static kp_digits digits_of(double value, kp_type_kind kind, bool is_least) {
    if (value == 0) {
        return (kp_digits){0};
    }
    kp_digits digits = padded_digits(fabs(value), kind, is_least);
    for (; digits.unscaled % 10 == 0; digits.scale--) {
        digits.unscaled /= 10;
    }
    digits.unscaled *= value < 0 ? -1 : 1;
    return digits;
}

kp_digits kp_real_digits(double value, kp_type_kind kind) {
    return digits_of(value, kind, false);
}

kp_digits kp_real_least_digits(double value, kp_type_kind kind) {
    return digits_of(value, kind, true);
}

char *kp_digits_put(char *out, kp_digits digits, bool is_json) {
    char text[KP_REAL_SIZE];
    char *end = text + sizeof text;
    char *first = end;
    for (int64_t rest = digits.unscaled; first == end || rest > 0; rest /= 10) {
        *--first = (char)('0' + rest % 10);
    }
    const int point = (int)(end - first) - digits.scale;
    while (end - first > 1 && end[-1] == '0') {
        end--;
    }
    const int count = (int)(end - first);
    if (point < (is_json ? -5 : -3) || point > (is_json ? 21 : 16)) {
        return out + snprintf(out, KP_REAL_SIZE - 1, is_json ? "%c%s%.*se%d" : "%c%s%.*se%+03d",
                              *first, count > 1 ? "." : "", count - 1, first + 1, point - 1);
    }
    for (int place = KP_MIN(point - 1, 0); place < KP_MAX(count, point + 1); place++) {
        if (place == point) {
            *out++ = '.';
        }
        *out++ = (char)(place >= 0 && place < count ? first[place] : '0');
    }
    return out;
}

void kp_real_add_text(kp_buffer *out, double value, kp_type_kind kind) {
    if (isnan(value)) {
        kp_buffer_add(out, "NaN");
        return;
    }
    kp_buffer_add(out, signbit(value) ? "-" : "");
    if (isinf(value)) {
        kp_buffer_add(out, "Infinity");
        return;
    }
    kp_digits digits = kp_real_digits(fabs(value), kind);
    int exponent = -digits.scale;
    for (int64_t rest = digits.unscaled; rest >= 10; rest /= 10) {
        exponent++;
    }
    const bool is_plain = exponent >= -3 && exponent < 7;
    digits.scale += is_plain ? 0 : exponent;
    for (; digits.scale < 1; digits.scale++) {
        digits.unscaled *= 10;
    }
    kp_decimal_add_text(out, digits.unscaled, digits.scale);
    if (!is_plain) {
        kp_buffer_printf(out, "E%d", exponent);
    }
}

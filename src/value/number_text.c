#include "value/number_text.h"

#include "base/vector.h"
#include "value/decimal.h"
#include "value/take.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Past this many digits, all that matters to a double is that there are more. */
enum { MOST_DECIDING_DIGITS = 780 };

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline kp_text trim(kp_text text, bool also_delete) {
    const unsigned char also = also_delete ? 0x7F : ' ';
    const unsigned char *first = (const unsigned char *)text.data;
    const unsigned char *end = first + text.size;
    while (first < end && (*first <= ' ' || *first == also)) {
        first++;
    }
    while (first < end && (end[-1] <= ' ' || end[-1] == also)) {
        end--;
    }
    return (kp_text){(const char *)first, (size_t)(end - first)};
}

kp_text kp_trim_controls(kp_text text) {
    return trim(text, true);
}

/* Steps over a sign, and tells whether it was a minus. */
static bool take_sign(const char **at, const char *end) {
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool read_exponent(const char *at, const char *end, int64_t *out) {
    const bool is_negative = take_sign(&at, end);
    const char *const first = at;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++) {
        size = size <= INT64_MAX / 100 ? size * 10 + (*at - '0') : KP_VAST_EXPONENT;
    }
    *out = is_negative ? -size : size;
    return at == end && at > first;
}

static inline const char *skip_digits(const char *at, const char *end) {
    while (at < end && is_digit(*at)) {
        at++;
    }
    return at;
}

bool kp_read_numeral(kp_text text, kp_exact *out) {
    const char *at = text.data;
    const char *const end = at + text.size;
    const bool is_negative = take_sign(&at, end);
    const char *first = at;
    const char *const point = skip_digits(at, end);
    const bool has_point = point < end && *point == '.';
    const char *last = has_point ? skip_digits(point + 1, end) : point;
    int64_t power = 0;
    if (last - first == has_point ||
        (last < end && ((*last | ' ') != 'e' || !read_exponent(last + 1, end, &power)))) {
        return false;
    }
    *out = (kp_exact){.written_scale = last - point - has_point - power,
                      .is_negative = is_negative,
                      .is_plain_integer = point == end,
                      .has_power = last < end};
    while (first < last && (*first == '0' || *first == '.')) {
        first++;
    }
    out->digits = first;
    if (first < last) {
        while (last[-1] == '0' || last[-1] == '.') {
            last--;
        }
        out->count = (size_t)(last - first) - (first < point && point < last);
        out->exponent = power + (point - last) + (point < last);
    }
    return true;
}

bool kp_read_exact(kp_text text, kp_exact *out) {
    return kp_read_numeral(trim(text, false), out);
}

static inline int take_digit(const char **at) {
    *at += **at == '.';
    return *(*at)++ - '0';
}

kp_int128 kp_exact_leading(const kp_exact *exact, size_t count) {
    const size_t written = KP_MIN(count, exact->count);
    const char *at = exact->digits;
    size_t index = 0;
    int64_t narrow = 0;
    for (; index < written && index < KP_NARROW_PRECISION; index++) {
        narrow = narrow * 10 + take_digit(&at);
    }
    kp_int128 wide = narrow;
    for (; index < written; index++) {
        wide = wide * 10 + take_digit(&at);
    }
    return count == written ? wide : wide * kp_power_of_ten((int64_t)(count - written));
}

bool kp_exact_to_decimal(const kp_exact *exact, const kp_type *type, kp_int128 *out) {
    const int64_t kept = (int64_t)exact->count + exact->exponent + type->scale;
    *out = 0;
    if (exact->count == 0 || kept < 0) {
        return true;
    }
    if (kept > type->precision) {
        return false;
    }
    kp_int128 size = kp_exact_leading(exact, (size_t)kept);
    if ((size_t)kept < exact->count) {
        const bool is_past_point = memchr(exact->digits, '.', (size_t)kept + 1) != NULL;
        size += exact->digits[kept + is_past_point] >= '5';
    }
    *out = exact->is_negative ? -size : size;
    return kp_decimal_fits(size, type->precision);
}

/* The text has no point, which strtod would expect in the locale's form. */
static double real_of(const char *text, kp_type_kind kind) {
    return kind == KP_TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
}

static double nearest_real(const kp_exact *exact, kp_type_kind kind) {
    char text[MOST_DECIDING_DIGITS + 32] = "0";
    const size_t count = KP_MIN(exact->count, MOST_DECIDING_DIGITS);
    const char *at = exact->digits;
    for (size_t index = 1; index <= count; index++) {
        text[index] = (char)('0' + take_digit(&at));
    }
    snprintf(text + count + 1, sizeof text - count - 1, "%de%" PRId64, count < exact->count,
             exact->exponent + (int64_t)(exact->count - count) - 1);
    return real_of(text, kind);
}

double kp_exact_to_real(const kp_exact *exact, kp_type_kind kind) {
    /* One operation on two exact doubles is rounded correctly. */
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const size_t distance = (size_t)imaxabs(exact->exponent);
    double size = 0;
    if (kind == KP_TYPE_DOUBLE && exact->count <= 15 && distance < KP_COUNT(powers)) {
        size = (double)(int64_t)kp_exact_leading(exact, exact->count);
        size = exact->exponent < 0 ? size / powers[distance] : size * powers[distance];
    } else {
        size = nearest_real(exact, kind);
    }
    return exact->is_negative ? -size : size;
}

bool kp_read_integer(kp_text text, int64_t *out) {
    text = trim(text, true);
    const char *at = text.data;
    const char *const end = at + text.size;
    const bool is_negative = take_sign(&at, end);
    if (at == end) {
        return false;
    }
    uint64_t size = 0;
    for (; at < end; at++) {
        if (!is_digit(*at) || size > INT64_MAX / 10) {
            return false;
        }
        size = size * 10 + (uint64_t)(*at - '0');
    }
    *out = (int64_t)(is_negative ? -size : size);
    return size <= (uint64_t)INT64_MAX + is_negative;
}

/* What follows "0x": digits with a point among them, and a binary exponent. */
static bool read_hexadecimal(const char *at, const char *end, kp_type_kind kind, double *out) {
    char text[64] = "0x0";
    size_t size = 3;
    int64_t shift = 0;
    bool has_digit = false;
    bool has_point = false;
    for (; at < end && (*at | ' ') != 'p'; at++) {
        if (*at == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (!is_digit(*at) && ((*at | ' ') < 'a' || (*at | ' ') > 'f')) {
            return false;
        }
        has_digit = true;
        shift -= has_point ? 4 : 0;
        if (size == 32) { /* the last digit only records that there are more */
            text[size - 1] = (char)(*at != '0' ? *at : text[size - 1]);
            shift += 4;
        } else if (size > 3 || *at != '0') {
            text[size++] = *at;
        }
    }
    int64_t power = 0;
    if (!has_digit || at == end || !read_exponent(at + 1, end, &power)) {
        return false;
    }
    snprintf(text + size, sizeof text - size, "p%" PRId64, power + shift);
    *out = real_of(text, kind);
    return true;
}

bool kp_read_real(kp_text text, kp_type_kind kind, double *out) {
    text = trim(text, false);
    const int last = text.size > 0 ? text.data[text.size - 1] | ' ' : 0;
    const size_t suffix = last == 'd' || last == 'f';
    kp_exact exact;
    if (kp_read_numeral((kp_text){text.data, text.size - suffix}, &exact)) {
        *out = kp_exact_to_real(&exact, kind);
        return true;
    }
    const int sign = kp_take_sign(&text);
    if (kp_is_word(text, "nan")) {
        /* With a sign, it is only read in Java's own spelling. */
        *out = NAN;
        return sign == 0 || memcmp(text.data, "NaN", 3) == 0;
    }
    double size = INFINITY;
    const bool is_read = kp_is_word(text, "inf") || kp_is_word(text, "infinity") ||
                         (kp_take_word(&text, "0x") &&
                          read_hexadecimal(text.data, text.data + text.size - suffix, kind, &size));
    *out = sign < 0 ? -size : size;
    return is_read;
}

#include "formats/json/spelling.h"

#include "value/decimal.h"
#include "value/number_text.h"
#include "value/real_text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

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
static bool shorten_quickly(const kp_exact *exact, kp_digits *shortest) {
    const size_t count = KP_MAX(exact->count, (size_t)DBL_DECIMAL_DIG);
    const int64_t scale = (int64_t)(count - exact->count) - exact->exponent;
    if (count > DBL_DECIMAL_DIG + 1 || llabs(scale) > LARGEST_SCALE) {
        return false;
    }
    const kp_int128 digits = kp_exact_leading(exact, count);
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
    for (int64_t step = (int64_t)kp_power_of_ten((int64_t)count - DBL_DIG); step > 0; step /= 10) {
        const kp_int128 width = (kp_int128)step << shift;
        const int64_t nearest = (int64_t)((real + width / 2) >> shift) / step;
        const kp_int128 miss = KP_MAX(real - nearest * width, nearest * width - real);
        if (is_near(miss, gap / 2) || (miss < gap / 2 && is_near(miss, width / 2))) {
            return false;
        }
        if (miss < gap / 2) {
            *shortest = (kp_digits){nearest * step, (int)scale};
            return true;
        }
    }
    return false;
}

kp_text kp_json_spell_word(kp_text word, char space[static KP_REAL_SIZE]) {
    size_t at = word.data[0] == '-';
    while (at < word.size && word.data[at] >= '0' && word.data[at] <= '9') {
        at++;
    }
    kp_exact exact;
    if (at == word.size || !kp_read_exact(word, &exact)) {
        return kp_text_equal(word, kp_text_of("-0")) ? kp_text_of("0") : word;
    }
    kp_digits digits;
    if (exact.count <= DBL_DIG && exact.exponent > DBL_MIN_10_EXP &&
        exact.exponent < DBL_MAX_10_EXP - DBL_DIG) { /* no other such number is the same double */
        digits = (kp_digits){(int64_t)kp_exact_leading(&exact, exact.count), (int)-exact.exponent};
    } else if (!shorten_quickly(&exact, &digits)) {
        const double size = fabs(kp_exact_to_real(&exact, KP_TYPE_DOUBLE));
        if (isinf(size)) {
            return word;
        }
        digits = kp_real_least_digits(size, KP_TYPE_DOUBLE);
    }
    space[0] = '-';
    return (kp_text){space,
                     (size_t)(kp_digits_put(space + exact.is_negative, digits, true) - space)};
}

static void add_string(kp_buffer *out, kp_text rest) {
    for (const char *escape; (escape = memchr(rest.data, '\\', rest.size)) != NULL;) {
        const size_t plain = (size_t)(escape - rest.data);
        kp_buffer_append(out, rest.data, plain);
        rest = (kp_text){escape, rest.size - plain};
        kp_json_add_character(out, kp_json_take_escape(&rest));
    }
    kp_buffer_append(out, rest.data, rest.size);
}

void kp_json_add_spelling(kp_buffer *out, kp_text value) {
    while (value.size > 0) {
        const char *filler = value.data;
        kp_text token = kp_json_take_token(&value);
        const char first = token.data[0];
        for (; filler < token.data && !kp_json_closes(first); filler++) {
            kp_buffer_append(out, filler, !kp_is_json_space(*filler));
        }
        if (first == '"') {
            add_string(out, token);
            continue;
        }
        char space[KP_REAL_SIZE];
        token = kp_json_spell_word(token, space);
        kp_buffer_append(out, token.data, token.size);
    }
}

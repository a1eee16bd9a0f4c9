#include "formats/json/spelling.h"

#include "value/number_text.h"
#include "value/real_text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

kp_text kp_json_spell_word(kp_text word, char space[static KP_REAL_SIZE]) {
    kp_exact exact;
    if (!kp_read_numeral(word, &exact) || exact.is_plain_integer) {
        return kp_text_equal(word, kp_text_of("-0")) ? kp_text_of("0") : word;
    }
    kp_digits digits;
    if (exact.count <= DBL_DIG && exact.exponent > DBL_MIN_10_EXP &&
        exact.exponent < DBL_MAX_10_EXP - DBL_DIG) { /* no other such number is the same double */
        digits = (kp_digits){(int64_t)kp_exact_leading(&exact, exact.count), (int)-exact.exponent};
    } else if (exact.count > DBL_DECIMAL_DIG + 1 || llabs(exact.exponent) > INT16_MAX ||
               !kp_digits_shorten((kp_digits){(int64_t)kp_exact_leading(&exact, exact.count),
                                              (int)-exact.exponent},
                                  &digits)) {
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

static bool is_rounded(kp_text written, kp_text spelt) {
    kp_exact a;
    kp_exact b;
    return !kp_text_equal(written, spelt) && kp_read_numeral(written, &a) &&
           kp_read_numeral(spelt, &b) &&
           (a.count != b.count || a.exponent != b.exponent ||
            kp_exact_leading(&a, a.count) != kp_exact_leading(&b, b.count));
}

void kp_json_add_spelling(kp_buffer *out, kp_text value, bool keeps_digits) {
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
        const kp_text spelt = kp_json_spell_word(token, space);
        token = keeps_digits && is_rounded(token, spelt) ? token : spelt;
        kp_buffer_append(out, token.data, token.size);
    }
}

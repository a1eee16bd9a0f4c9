#include "formats/json/spelling.h"

#include "value/decimal.h"
#include "value/number_text.h"
#include "value/real_text.h"

#include <float.h>
#include <math.h>

/* A real is written without an exponent when its point lies between these places. */
enum { LEAST_POINT = -5, MOST_POINT = 21 };

/* Java's digits may be one too many: for the least doubles, and at some powers of two. */
static kp_digits shortest_digits(double size) {
    const kp_digits digits = kp_real_digits(size, KP_TYPE_DOUBLE);
    if (size >= DBL_MIN && frexp(size, &(int){0}) != 0.5) {
        return digits;
    }
    const bool rounds_up = digits.unscaled % 10 >= 5;
    for (int attempt = 0; attempt < 2 && digits.unscaled >= 10; attempt++) {
        const kp_digits fewer = {digits.unscaled / 10 + (rounds_up != attempt), digits.scale - 1};
        if (kp_decimal_to_real(fewer.unscaled, fewer.scale, KP_TYPE_DOUBLE) == size) {
            return fewer;
        }
    }
    return digits;
}

static char *put_digits(char *out, kp_digits digits) {
    char text[KP_JSON_REAL_SIZE];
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
    if (point < LEAST_POINT || point > MOST_POINT) {
        return out + snprintf(out, KP_JSON_REAL_SIZE - 1, "%c%s%.*se%d", *first,
                              count > 1 ? "." : "", count - 1, first + 1, point - 1);
    }
    for (int place = KP_MIN(point - 1, 0); place < KP_MAX(count, point + 1); place++) {
        if (place == point) {
            *out++ = '.';
        }
        *out++ = (char)(place >= 0 && place < count ? first[place] : '0');
    }
    return out;
}

kp_text kp_json_spell_word(kp_text word, char space[static KP_JSON_REAL_SIZE]) {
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
    } else {
        const double size = fabs(kp_exact_to_real(&exact, KP_TYPE_DOUBLE));
        if (isinf(size)) {
            return word;
        }
        digits = shortest_digits(size);
    }
    space[0] = '-';
    return (kp_text){space, (size_t)(put_digits(space + exact.is_negative, digits) - space)};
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
        char space[KP_JSON_REAL_SIZE];
        token = kp_json_spell_word(token, space);
        kp_buffer_append(out, token.data, token.size);
    }
}

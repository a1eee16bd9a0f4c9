#include "model/decimal.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LARGEST_EXPONENT = 1000 };

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool scale_up(uint64_t *number, long powers_of_ten) {
    for (long i = 0; i < powers_of_ten; i++) {
        if (__builtin_mul_overflow(*number, 10, number)) {
            return false;
        }
    }
    return true;
}

static bool parse_exponent(const char *text, long *exponent) {
    if (*text != 'e' && *text != 'E') {
        return *text == '\0';
    }
    if (!is_digit(text[text[1] == '+' || text[1] == '-' ? 2 : 1])) {
        return false;
    }
    char *end = NULL;
    *exponent = strtol(text + 1, &end, 10);
    return *end == '\0' && *exponent >= -LARGEST_EXPONENT && *exponent <= LARGEST_EXPONENT;
}

bool kp_decimal_parse(const char *text, uint64_t *numerator, uint64_t *denominator) {
    uint64_t digits = 0;
    long zeros = 0; /* held back, so that trailing ones can't overflow */
    long decimals = 0;
    bool has_point = false;
    bool has_digit = false;
    for (; is_digit(*text) || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
            continue;
        }
        has_digit = true;
        decimals += has_point ? 1 : 0;
        zeros++;
        if (*text != '0') {
            if (!scale_up(&digits, zeros) || __builtin_add_overflow(digits, *text - '0', &digits)) {
                return false;
            }
            zeros = 0;
        }
    }
    long exponent = 0;
    if (!has_digit || !parse_exponent(text, &exponent)) {
        return false;
    }
    exponent = digits == 0 ? 0 : exponent + zeros - decimals;
    *numerator = digits;
    *denominator = 1;
    return scale_up(numerator, exponent) && scale_up(denominator, -exponent);
}

void kp_decimal_write(kp_buffer *out, uint64_t numerator, uint64_t denominator) {
    int decimals = 0;
    for (uint64_t rest = denominator; rest > 1; rest /= 10) {
        decimals++;
    }
    kp_buffer_printf(out, "%" PRIu64, numerator / denominator);
    if (decimals > 0) {
        kp_buffer_printf(out, ".%0*" PRIu64, decimals, numerator % denominator);
    }
}

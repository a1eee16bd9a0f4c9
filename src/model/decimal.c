#include "model/decimal.h"

#include "base/vector.h"
#include "value/decimal.h"
#include "value/number_text.h"

enum { MOST_DIGITS = 20 }; /* of 64 bits */

bool kp_decimal_parse(const char *text, uint64_t *numerator, uint64_t *denominator) {
    /* Data may have a sign and outer spaces, but a definition may not. */
    const bool is_bare = strspn(text, "+-") == 0 && text[strspn(text, "0123456789.eE+-")] == '\0';
    kp_exact number;
    if (!is_bare || !kp_read_exact(kp_text_of(text), &number)) {
        return false;
    }
    const size_t digits = number.count + (size_t)KP_MAX(number.exponent, 0);
    const int64_t decimals = KP_MAX(-number.exponent, 0);
    if (digits > MOST_DIGITS || decimals >= MOST_DIGITS) {
        return false;
    }
    const kp_int128 unscaled = kp_exact_leading(&number, digits);
    *numerator = (uint64_t)unscaled;
    *denominator = (uint64_t)kp_power_of_ten(decimals);
    return unscaled <= UINT64_MAX;
}

void kp_decimal_write(kp_buffer *out, uint64_t numerator, uint64_t denominator) {
    int decimals = 0;
    for (uint64_t rest = denominator; rest > 1; rest /= 10) {
        decimals++;
    }
    kp_decimal_add_text(out, numerator, decimals);
}

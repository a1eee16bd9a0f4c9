#include "value/bound.h"

#include "base/vector.h"
#include "value/calendar.h"
#include "value/decimal.h"
#include "value/number_text.h"
#include "value/parse.h"
#include "value/real_text.h"
#include "value/take.h"

#include <endian.h>
#include <math.h>

enum { MOST_PLACES = 1 << 13 };

static kp_bound bound_of(kp_bound_kind kind, int64_t head, kp_int128 rest) {
    const uint16_t first = htobe16((uint16_t)(head - INT16_MIN));
    const uint64_t halves[] = {htobe64((uint64_t)(rest >> 64) ^ (uint64_t)INT64_MIN),
                               htobe64((uint64_t)rest)};
    kp_bound bound = {.kind = (uint8_t)kind};
    memcpy(bound.order.bytes, &first, sizeof first);
    memcpy(bound.order.bytes + sizeof first, halves, sizeof halves);
    return bound;
}

kp_bound kp_endless_bound(int sign) {
    return bound_of(KP_BOUND_ENDLESS, (int64_t)sign * INT16_MAX, 0);
}

static bool of_digits(kp_int128 digits, int64_t exponent, kp_bound *bound) {
    const int64_t sign = KP_ORDER(digits, 0);
    const size_t count =
        KP_BISECT(at, KP_MOST_PRECISION + 1, kp_powers_of_ten[at] <= sign * digits);
    const int64_t place = exponent + (int64_t)count;
    if (count > KP_MOST_PRECISION || place <= -MOST_PLACES || place >= MOST_PLACES) {
        return false;
    }
    *bound = bound_of(KP_BOUND_NUMBER, sign * (place + MOST_PLACES),
                      digits * kp_powers_of_ten[KP_MOST_PRECISION - count]);
    return true;
}

static bool of_text(kp_text text, kp_bound *bound) {
    kp_int128 nanoseconds = 0;
    kp_exact exact;
    if (kp_parse(&KP_TYPE(TIMESTAMP), text, &nanoseconds)) {
        *bound = bound_of(KP_BOUND_INSTANT, 0, nanoseconds);
        return true;
    }
    if (kp_read_numeral(text, &exact)) {
        return exact.count <= KP_MOST_PRECISION &&
               of_digits((exact.is_negative ? -1 : 1) * kp_exact_leading(&exact, exact.count),
                         exact.exponent, bound);
    }
    *bound = kp_endless_bound(kp_take_byte(&text, '-') ? -1 : 1);
    return kp_is_word(text, "infinity") || kp_is_word(text, "inf");
}

bool kp_bound_of(const kp_type *type, kp_value value, kp_bound *bound) {
    if (kp_is_string(*type)) {
        return of_text(kp_text_trim(value.text), bound);
    }
    if (kp_is_floating(*type) && !isfinite(value.real)) {
        *bound = kp_endless_bound(value.real < 0 ? -1 : 1);
        return !isnan(value.real);
    }
    if (kp_is_floating(*type)) {
        const kp_digits digits = kp_real_least_digits(value.real, KP_TYPE_DOUBLE);
        return of_digits(digits.unscaled, -digits.scale, bound);
    }
    const kp_int128 number = kp_number_of(type, value);
    if (!kp_is_datetime(*type)) {
        return of_digits(number, -type->scale, bound);
    }
    const int endless = kp_infinity_of(type, value);
    const kp_int128 unit = type->kind == KP_TYPE_DATE
                               ? KP_MICROS_PER_DAY * KP_NANOS_PER_MICRO
                               : kp_power_of_ten(9 - kp_unit_scale(type->unit));
    *bound =
        endless != 0 ? kp_endless_bound(endless) : bound_of(KP_BOUND_INSTANT, 0, number * unit);
    return true;
}

#include "value/decimal.h"

#include "base/vector.h"
#include "value/number_text.h"

enum { MOST_INT128_DIGITS = 39 };

#define FIVE_POWERS(first) (first), (first)*10, (first)*100, (first)*1000, (first)*10000
#define TEN_POWERS(first) FIVE_POWERS(first), FIVE_POWERS((first)*100000)
#define E10 ((kp_int128)10000000000)

const kp_int128 kp_powers_of_ten[] = {
    TEN_POWERS((kp_int128)1), TEN_POWERS(E10),
    TEN_POWERS(E10 *E10),     E10 *E10 *E10,
    E10 *E10 *E10 * 10,       E10 *E10 *E10 * 100,
    E10 *E10 *E10 * 1000,     FIVE_POWERS(E10 *E10 *E10 * 10000),
};

kp_int128 kp_drop_digits(kp_int128 value, int64_t count, kp_rounding rounding) {
    const int sign = KP_ORDER(value, 0);
    kp_int128 kept = 0;
    kp_int128 rest = value * sign;
    int against_half = -1;
    if (count <= KP_MOST_PRECISION) {
        const kp_int128 unit = kp_power_of_ten(count);
        kept = rest / unit;
        rest -= kept * unit;
        against_half = KP_ORDER(rest, unit - rest);
    }
    bool goes_away = false;
    switch (rounding) {
    case KP_HALF_UP:
        goes_away = against_half >= 0;
        break;
    case KP_HALF_EVEN:
        goes_away = against_half > 0 || (against_half == 0 && kept % 2 != 0);
        break;
    default:
        goes_away = rest != 0 && (sign > 0) == (rounding == KP_CEILING);
    }
    return (kept + goes_away) * sign;
}

bool kp_decimal_rescale(kp_int128 value, int64_t scale, const kp_type *type, kp_int128 *out) {
    const int64_t added = type->scale - scale;
    if (added < 0) {
        *out = kp_drop_digits(value, -added, KP_HALF_UP);
        return kp_decimal_fits(*out, type->precision);
    }
    *out = 0;
    if (added > type->precision || !kp_decimal_fits(value, type->precision - (int)added)) {
        return value == 0;
    }
    *out = value * kp_power_of_ten(added);
    return true;
}

/* The digits without sign, written backwards from the end of `room`. Zero has none. */
static kp_text digits_of(kp_int128 value, char room[static MOST_INT128_DIGITS]) {
    char *const end = room + MOST_INT128_DIGITS;
    char *first = end;
    /* A file may hold -2^127, which has no positive twin. */
    __uint128_t size = value < 0 ? -(__uint128_t)value : (__uint128_t)value;
    for (; size > UINT64_MAX; size /= 10) {
        *--first = (char)('0' + size % 10);
    }
    for (uint64_t rest = (uint64_t)size; rest != 0; rest /= 10) {
        *--first = (char)('0' + rest % 10);
    }
    return (kp_text){first, (size_t)(end - first)};
}

double kp_decimal_to_real(kp_int128 value, int64_t scale, kp_type_kind kind) {
    /* One division of two exact doubles is rounded correctly. */
    if (kind == KP_TYPE_DOUBLE && kp_decimal_fits(value, 15) && scale >= 0 && scale <= 18) {
        return (double)(int64_t)value / (double)(int64_t)kp_power_of_ten(scale);
    }
    char room[MOST_INT128_DIGITS];
    const kp_text digits = digits_of(value, room);
    const kp_exact exact = {
        .digits = digits.data, .count = digits.size, .exponent = -scale, .is_negative = value < 0};
    return kp_exact_to_real(&exact, kind);
}

void kp_decimal_add_text(kp_buffer *out, kp_int128 value, int scale) {
    char room[MOST_INT128_DIGITS];
    memset(room, '0', sizeof room);
    const size_t fraction = (size_t)scale;
    const size_t count = digits_of(value, room).size;
    const size_t whole = count > fraction ? count - fraction : 1;
    const char *const point = room + sizeof room - fraction;
    kp_buffer_add(out, value < 0 ? "-" : "");
    kp_buffer_append(out, point - whole, whole);
    if (fraction > 0) {
        kp_buffer_add_byte(out, '.');
        kp_buffer_append(out, point, fraction);
    }
}

#include "value/big_decimal.h"
#include "value/calendar.h"
#include "value/datetime_text.h"
#include "value/decimal.h"
#include "value/print.h"
#include "value/real_text.h"
#include "value/well_known.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

kp_text kp_without_last_zeros(kp_text number) {
    while (number.data[number.size - 1] == '0') {
        number.size--;
    }
    number.size -= number.data[number.size - 1] == '.';
    return number;
}

static void drop_last_zeros(kp_buffer *out) {
    out->size = out->failed ? out->size : kp_without_last_zeros(kp_buffer_text(out)).size;
}

static void add_short_decimal(kp_buffer *out, kp_int128 unscaled, int scale) {
    kp_decimal_add_text(out, unscaled, scale);
    if (scale > 0) {
        drop_last_zeros(out);
    }
}

/* Whether `real` is exactly a whole number of units of 10^-scale, of which there are below 2^53. */
static bool is_multiple(double real, int scale) {
    enum { MOST_EXACT_POWER = 22 };
    if (abs(scale) > MOST_EXACT_POWER) {
        return false;
    }
    const double power = (double)kp_power_of_ten(abs(scale));
    return scale >= 0 ? fma(real, power, -rint(real * power)) == 0
                      : fma(rint(real / power), power, -real) == 0;
}

/* A float is shown with a double's digits when its own fewest are a matter of rounding: it lies
 * halfway between two such numbers, or one lies halfway between it and the next float. */
static bool is_in_doubt(float size, kp_digits digits) {
    bool in_doubt = is_multiple(2.0 * size, digits.scale) && !is_multiple(size, digits.scale);
    for (int side = 0; side < 2 && size > 0; side++) {
        const double edge = ((double)size + nextafterf(size, side == 0 ? 0 : INFINITY)) / 2;
        in_doubt |= is_multiple(edge, digits.scale - 1) ||
                    (is_multiple(edge, digits.scale) &&
                     kp_decimal_to_real(digits.unscaled, digits.scale, KP_TYPE_DOUBLE) == edge);
    }
    return in_doubt;
}

static void add_real(kp_buffer *out, double real, kp_type_kind kind, kp_style style) {
    const bool is_json = style == KP_STYLE_JSON;
    if (style == KP_STYLE_CANONICAL && real >= -0x1p63 && real < 0x1p63 && real == trunc(real)) {
        kp_decimal_add_text(out, (int64_t)real, 0);
        return;
    }
    if (style == KP_STYLE_CANONICAL || (is_json && !isfinite(real))) {
        kp_real_add_text(out, real, kind);
        return;
    }
    kp_buffer_add(out, signbit(real) ? "-" : "");
    if (!isfinite(real)) {
        kp_buffer_add(out, isnan(real) ? "nan" : "inf");
        return;
    }
    kind = is_json ? KP_TYPE_DOUBLE : kind;
    kp_digits digits = kp_real_least_digits(fabs(real), kind);
    if (kind == KP_TYPE_FLOAT && is_in_doubt((float)fabs(real), digits)) {
        digits = kp_real_least_digits(fabs(real), KP_TYPE_DOUBLE);
    }
    char text[KP_REAL_SIZE];
    kp_buffer_append(out, text, (size_t)(kp_digits_put(text, digits, is_json) - text));
}

static void add_decimal(kp_buffer *out, const kp_type *type, kp_value value, kp_style style) {
    const size_t start = out->size;
    if (kp_is_big_decimal(*type)) {
        kp_big_add_text(out, value.text, type->scale);
    } else if (style == KP_STYLE_JSON && type->precision <= DBL_DIG) {
        add_real(out, kp_decimal_to_real(value.decimal, type->scale, KP_TYPE_DOUBLE),
                 KP_TYPE_DOUBLE, style);
        return;
    } else {
        kp_decimal_add_text(out, value.decimal, type->scale);
    }
    if (out->failed || type->scale <= 0 || type->scale > KP_MOST_PADDING) {
        return;
    }
    char *first = out->data + start + (out->data[start] == '-');
    if (style == KP_STYLE_CANONICAL) {
        drop_last_zeros(out);
    } else if (type->scale == type->precision && *first == '0' &&
               (style == KP_STYLE_DISPLAY || !kp_is_big_decimal(*type))) {
        memmove(first, first + 1, (size_t)(out->data + --out->size - first));
    }
}

/* As "%0*d" would, for a number that is not negative, and several times as fast. */
static void add_padded(kp_buffer *out, int64_t number, size_t width, const char *after) {
    char digits[24];
    char *first = digits + sizeof digits;
    for (size_t count = 0; count < width || number > 0; count++, number /= 10) {
        *--first = (char)('0' + number % 10);
    }
    kp_buffer_append(out, first, (size_t)(digits + sizeof digits - first));
    kp_buffer_add(out, after);
}

static void add_date(kp_buffer *out, int64_t days, kp_style style) {
    const kp_date date = kp_date_of(days);
    if (style == KP_STYLE_CANONICAL) {
        kp_date_add_text(out, days);
    } else {
        add_padded(out, date.year > 0 ? date.year : 1 - date.year, 4, "-");
        add_padded(out, date.month, 2, "-");
        add_padded(out, date.day, 2, date.year > 0 ? "" : " (BC)");
    }
}

static void add_time(kp_buffer *out, kp_int128 ticks, int scale) {
    const kp_int128 minute = 60 * kp_power_of_ten(scale);
    kp_buffer_add(out, ticks < 0 ? "-" : "");
    ticks = ticks < 0 ? -ticks : ticks;
    const int64_t minutes = (int64_t)(ticks / minute);
    add_padded(out, minutes / 60, 2, ":");
    add_padded(out, minutes % 60, 2, ticks % minute < minute / 6 ? ":0" : ":");
    add_short_decimal(out, ticks % minute, scale);
}

static void add_timestamp(kp_buffer *out, kp_int128 ticks, int scale, kp_style style) {
    const kp_int128 day = KP_SECONDS_PER_DAY * kp_power_of_ten(scale);
    const kp_int128 days = ticks / day - (ticks % day < 0);
    add_date(out, (int64_t)days, style);
    kp_buffer_add_byte(out, ' ');
    add_time(out, ticks - days * day, scale);
}

static void add_calendar_interval(kp_buffer *out, kp_value value, int scale, kp_style style) {
    static const char *const units[] = {"year", "month", "day"};
    const int32_t months = value.calendar.months;
    if (style == KP_STYLE_CANONICAL) {
        kp_buffer_printf(out, "P%" PRId32 "M%" PRId32 "DT", months, value.calendar.days);
        add_short_decimal(out, value.calendar.ticks, scale);
        kp_buffer_add_byte(out, 'S');
        return;
    }
    const int32_t counts[] = {months / 12, months % 12, value.calendar.days};
    const char *gap = "";
    for (size_t index = 0; index < KP_COUNT(counts); index++) {
        if (counts[index] != 0) {
            const bool is_one = counts[index] == 1 || counts[index] == -1;
            kp_buffer_printf(out, "%s%" PRId32 " %s%s", gap, counts[index], units[index],
                             is_one ? "" : "s");
            gap = " ";
        }
    }
    if (value.calendar.ticks != 0 || *gap == '\0') {
        kp_buffer_add(out, gap);
        add_time(out, value.calendar.ticks, scale);
    }
}

static void add_hex(kp_buffer *out, unsigned byte, bool is_upper) {
    const char *digits = is_upper ? "0123456789ABCDEF" : "0123456789abcdef";
    kp_buffer_append(out, (char[]){digits[byte >> 4 & 15], digits[byte & 15]}, 2);
}

static void add_uuid(kp_buffer *out, kp_int128 number) {
    for (int at = 0; at < 16; at++) {
        kp_buffer_append(out, "-", at >= 4 && at <= 10 && at % 2 == 0);
        add_hex(out, (unsigned)(number >> (120 - 8 * at)) ^ (at == 0 ? 0x80U : 0), false);
    }
}

static void add_binary(kp_buffer *out, kp_text bytes, kp_style style) {
    kp_buffer_add(out, style == KP_STYLE_CANONICAL ? "\\x" : "");
    for (size_t at = 0; at < bytes.size && !out->failed; at++) {
        const unsigned char byte = (unsigned char)bytes.data[at];
        if (style == KP_STYLE_CANONICAL) {
            add_hex(out, byte, false);
        } else if (byte < ' ' || byte > '~' || strchr("\\'\"", byte) != NULL) {
            kp_buffer_add(out, "\\x");
            add_hex(out, byte, true);
        } else {
            kp_buffer_add_byte(out, (char)byte);
        }
    }
}

void kp_print_scalar(kp_buffer *out, const kp_type *type, kp_value value, kp_style style) {
    const bool is_canonical = style == KP_STYLE_CANONICAL;
    const int scale = kp_unit_scale(type->unit);
    const int endless = kp_infinity_of(type, value);
    if (endless != 0 && (!is_canonical || kp_is_wide(type))) {
        kp_buffer_add(out, endless > 0 ? "infinity" : "-infinity");
        return;
    }
    switch (type->kind) {
    case KP_TYPE_STRING:
    case KP_TYPE_CELL:
        kp_buffer_append(out, value.text.data, value.text.size);
        break;
    case KP_TYPE_BOOLEAN:
        kp_buffer_add(out, value.integer != 0 ? "true" : "false");
        break;
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        add_real(out, value.real, type->kind, style);
        break;
    case KP_TYPE_DECIMAL:
        add_decimal(out, type, value, style);
        break;
    case KP_TYPE_DATE:
        add_date(out, value.integer, style);
        break;
    case KP_TYPE_TIMESTAMP_NTZ:
    case KP_TYPE_TIMESTAMP:
        add_timestamp(out, kp_number_of(type, value), scale, style);
        kp_buffer_add(out, type->is_utc && !is_canonical ? "+00" : "");
        break;
    case KP_TYPE_TIME:
        add_time(out, value.integer, scale);
        kp_buffer_add(out, type->is_utc && !is_canonical ? "+00" : "");
        break;
    case KP_TYPE_CALENDAR_INTERVAL:
        add_calendar_interval(out, value, scale, style);
        break;
    case KP_TYPE_UUID:
        add_uuid(out, value.decimal);
        break;
    case KP_TYPE_GEOMETRY:
    case KP_TYPE_BINARY:
        if (type->kind == KP_TYPE_BINARY || is_canonical ||
            !kp_well_known_add_text(out, value.text)) {
            add_binary(out, value.text, style);
        }
        break;
    default:
        kp_decimal_add_text(out, kp_number_of(type, value), 0);
    }
}

#include "formats/arrow/scalar_text.h"

#include <ctype.h>
#include <float.h>
#include <gmp.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { WIDEST_INTEGER = 32, MOST_DIGITS = 80, MOST_PLAIN_PLACES = 16, LEAST_PLAIN_PLACES = -3 };

/* Adds the digits with a point after the first `places`, and zeros where they don't reach it. */
static void add_with_point(kp_buffer *out, const char *digits, int places) {
    const int count = (int)strlen(digits);
    if (places <= 0) {
        kp_buffer_add(out, "0.");
    }
    for (int at = places < 0 ? places : 0; at < count || at < places; at++) {
        kp_buffer_append(out, ".", at == places && at > 0);
        kp_buffer_append(out, at >= 0 && at < count ? &digits[at] : "0", 1);
    }
}

static void add_exact_number(kp_arrow_reader *reader, kp_arrow_cell cell, kp_buffer *out) {
    const kp_text bytes = kp_arrow_bytes(reader, cell);
    const bool is_negative = !cell.type->is_unsigned && (bytes.data[bytes.size - 1] & 0x80) != 0;
    mp_limb_t limbs[WIDEST_INTEGER / sizeof(mp_limb_t) + 1];
    memset(limbs, is_negative ? 0xff : 0, sizeof limbs);
    memcpy(limbs, bytes.data, bytes.size);
    if (is_negative) {
        (void)mpn_neg(limbs, limbs, KP_COUNT(limbs));
        kp_buffer_add_byte(out, '-');
    }
    mpz_t size;
    char digits[MOST_DIGITS];
    (void)mpz_get_str(digits, 10, mpz_roinit_n(size, limbs, KP_COUNT(limbs)));
    const int scale = cell.type->scale;
    const int places = (int)strlen(digits) - scale;
    if (scale < 0 || scale > MOST_DIGITS) {
        kp_buffer_printf(out, "%se%+" PRId64, digits, -(int64_t)scale);
    } else if (scale > 0 && scale == cell.type->sql.precision && places <= 0) {
        kp_buffer_printf(out, ".%.*d%s", -places, 0, digits);
    } else {
        add_with_point(out, digits, places);
    }
}

/* The fewest digits that read back as `size`. Gives the number of places before the point. */
static int shortest_digits(double size, bool is_single, char digits[static MOST_DIGITS]) {
    const bool is_subnormal = size < (is_single ? FLT_MIN : DBL_MIN);
    int count = is_subnormal ? 1 : is_single ? FLT_DIG : DBL_DIG;
    char text[MOST_DIGITS];
    do {
        (void)snprintf(text, sizeof text, "%.*e", count++ - 1, size);
    } while ((is_single ? strtof(text, NULL) : strtod(text, NULL)) != size);
    const char *exponent = strchr(text, 'e');
    size_t kept = 0;
    for (const char *at = text; at < exponent; at++) {
        digits[kept] = *at;
        kept += isdigit((unsigned char)*at) != 0;
    }
    while (kept > 1 && digits[kept - 1] == '0') {
        kept--;
    }
    digits[kept] = '\0';
    return (int)strtol(exponent + 1, NULL, 10) + 1;
}

static void add_real(double real, bool is_single, kp_buffer *out) {
    kp_buffer_add(out, signbit(real) ? "-" : "");
    if (!isfinite(real)) {
        kp_buffer_add(out, isnan(real) ? "nan" : "inf");
        return;
    }
    char digits[MOST_DIGITS] = "";
    const int places = shortest_digits(fabs(real), is_single, digits);
    if (places > MOST_PLAIN_PLACES || places < LEAST_PLAIN_PLACES) {
        add_with_point(out, digits, 1);
        kp_buffer_printf(out, "e%+03d", places - 1);
    } else {
        add_with_point(out, digits, places);
        kp_buffer_add(out, places >= (int)strlen(digits) ? ".0" : "");
    }
}

static void add_date(int64_t days, kp_buffer *out) {
    time_t seconds = 0;
    struct tm date;
    if (__builtin_mul_overflow(days, KP_SECONDS_IN_A_DAY, &seconds) ||
        gmtime_r(&seconds, &date) == NULL) {
        kp_buffer_printf(out, "day %" PRId64, days);
        return;
    }
    const int64_t year = date.tm_year + INT64_C(1900);
    kp_buffer_printf(out, "%04" PRId64 "-%02d-%02d%s", year > 0 ? year : 1 - year, date.tm_mon + 1,
                     date.tm_mday, year > 0 ? "" : " (BC)");
}

static void add_time(int64_t ticks, int64_t per_second, kp_buffer *out) {
    const int64_t seconds = ticks / per_second;
    kp_buffer_printf(out, "%02" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / 3600,
                     seconds / 60 % 60, seconds % 60);
    int64_t rest = llabs(ticks % per_second);
    kp_buffer_add(out, rest != 0 ? "." : "");
    for (; rest != 0; rest = rest * 10 % per_second) {
        kp_buffer_add_byte(out, (char)('0' + rest * 10 / per_second));
    }
}

static void add_timestamp(int64_t ticks, const kp_arrow_type *type, kp_buffer *out) {
    const int64_t per_day = type->per_second * KP_SECONDS_IN_A_DAY;
    add_date(kp_floor_divide(ticks, per_day), out);
    kp_buffer_add_byte(out, ' ');
    add_time((ticks % per_day + per_day) % per_day, type->per_second, out);
    kp_buffer_add(out, type->sql.is_instant ? "+00" : "");
}

static void add_interval(kp_text bytes, kp_buffer *out) {
    struct {
        int32_t first;
        int32_t second;
        int64_t nanoseconds;
    } parts = {0};
    memcpy(&parts, bytes.data, bytes.size);
    if (bytes.size == sizeof parts) {
        kp_buffer_printf(out, "%d months %d days %" PRId64 " ns", parts.first, parts.second,
                         parts.nanoseconds);
    } else if (bytes.size == sizeof parts.first) {
        kp_buffer_printf(out, "%d months", parts.first);
    } else {
        kp_buffer_printf(out, "%d days %d ms", parts.first, parts.second);
    }
}

static void add_bytes(kp_text bytes, const kp_arrow_type *type, kp_buffer *out) {
    if (type->is_text) {
        kp_buffer_append(out, bytes.data, bytes.size);
        return;
    }
    for (size_t at = 0; at < bytes.size; at++) {
        const unsigned char byte = (unsigned char)bytes.data[at];
        if (type->sql.id == DUCKDB_TYPE_UUID) {
            kp_buffer_printf(out, "%s%02x", at >= 4 && at <= 10 && at % 2 == 0 ? "-" : "", byte);
        } else if (byte < ' ' || byte > '~' || strchr("\\'\"", byte) != NULL) {
            kp_buffer_printf(out, "\\x%02X", byte);
        } else {
            kp_buffer_add_byte(out, (char)byte);
        }
    }
}

void kp_arrow_add_scalar(kp_arrow_reader *reader, kp_arrow_cell cell, kp_buffer *out) {
    const kp_arrow_type *type = cell.type;
    const duckdb_type id = type->sql.id;
    if (id == DUCKDB_TYPE_BOOLEAN) {
        kp_buffer_add(out, kp_arrow_integer(reader, cell) != 0 ? "true" : "false");
    } else if (id == DUCKDB_TYPE_DATE) {
        add_date((int64_t)kp_arrow_integer(reader, cell), out);
    } else if (id == DUCKDB_TYPE_TIME || id == DUCKDB_TYPE_TIME_NS) {
        add_time((int64_t)kp_arrow_integer(reader, cell), type->per_second, out);
    } else if (type->per_second != 0) {
        add_timestamp((int64_t)kp_arrow_integer(reader, cell), type, out);
    } else if (type->layout == KP_ARROW_INTEGER) {
        add_exact_number(reader, cell, out);
    } else if (type->layout == KP_ARROW_REAL) {
        add_real(kp_arrow_real(cell), id == DUCKDB_TYPE_FLOAT, out);
    } else if (type->layout == KP_ARROW_INTERVAL) {
        add_interval(kp_arrow_bytes(reader, cell), out);
    } else {
        add_bytes(kp_arrow_bytes(reader, cell), type, out);
    }
}

#include "value/datetime_text.h"

#include "value/calendar.h"
#include "value/integer.h"
#include "value/number_text.h"
#include "value/take.h"
#include "value/zone.h"

#include <inttypes.h>

enum { ISO_DATE_SIZE = 10, ISO_TIME_SIZE = 8, DATE_YEAR_DIGITS = 7, TIMESTAMP_YEAR_DIGITS = 6 };

/* Negative unless both are digits. */
static int two_digits(const char *at) {
    const unsigned tens = (unsigned)at[0] - '0';
    const unsigned ones = (unsigned)at[1] - '0';
    return tens <= 9 && ones <= 9 ? (int)(tens * 10 + ones) : -1;
}

/* Nearly every date in a file is written so, and this is several times quicker than the rest. */
static bool take_iso_date(kp_text *text, kp_date *date) {
    const char *const at = text->data;
    if (text->size < ISO_DATE_SIZE || at[4] != '-' || at[7] != '-') {
        return false;
    }
    const int century = two_digits(at);
    const int year = two_digits(at + 2);
    const int month = two_digits(at + 5);
    const int day = two_digits(at + 8);
    if ((century | year | month | day) < 0) {
        return false;
    }
    *date = (kp_date){century * 100 + year, month, day};
    kp_skip(text, ISO_DATE_SIZE);
    return true;
}

/* Only a whole date may have anything after it. */
static bool take_date(kp_text *text, size_t year_digits, int64_t *days) {
    kp_date date = {0, 1, 1};
    if (!take_iso_date(text, &date)) {
        const int sign = kp_take_sign(text);
        if (!kp_take_number(text, 4, year_digits, &date.year) ||
            (text->size > 0 &&
             !(kp_take_byte(text, '-') && kp_take_number(text, 1, 2, &date.month))) ||
            (text->size > 0 &&
             !(kp_take_byte(text, '-') && kp_take_number(text, 1, 2, &date.day)))) {
            return false;
        }
        date.year = sign < 0 ? -date.year : date.year;
    }
    if (!kp_date_exists(date)) {
        return false;
    }
    *days = kp_days_of(date);
    return true;
}

static bool take_separator(kp_text *text) {
    return kp_take_byte(text, ' ') || kp_take_byte(text, 'T');
}

bool kp_parse_date(kp_text text, int64_t *days) {
    text = kp_trim_controls(text);
    return take_date(&text, DATE_YEAR_DIGITS, days) && (text.size == 0 || take_separator(&text)) &&
           kp_integer_fits(*days, KP_TYPE_INT);
}

static bool take_iso_time(kp_text *text, int64_t parts[3]) {
    const char *const at = text->data;
    if (text->size < ISO_TIME_SIZE || at[2] != ':' || at[5] != ':' ||
        (two_digits(at) | two_digits(at + 3) | two_digits(at + 6)) < 0) {
        return false;
    }
    for (size_t index = 0; index < 3; index++) {
        parts[index] = two_digits(at + 3 * index);
    }
    kp_skip(text, ISO_TIME_SIZE);
    return true;
}

/* Only a time with seconds may have anything after it. */
static bool take_time(kp_text *text, int64_t *micros) {
    int64_t parts[3] = {0};
    if (!take_iso_time(text, parts)) {
        for (size_t index = 0; index < 3 && (index == 0 || text->size > 0); index++) {
            if ((index > 0 && !kp_take_byte(text, ':')) ||
                !kp_take_number(text, 1, 2, &parts[index])) {
                return false;
            }
        }
    }
    *micros = ((parts[0] * 60 + parts[1]) * 60 + parts[2]) * KP_MICROS_PER_SECOND;
    if (kp_take_byte(text, '.')) {
        *micros += kp_take_millionths(text, kp_count_digits(*text));
    }
    return parts[0] < 24 && parts[1] < 60 && parts[2] < 60;
}

static kp_reading read_zone(kp_text id, bool applies, kp_int128 *time) {
    if (id.size == 0) {
        return KP_READ;
    }
    while (id.size > 0 && (unsigned char)id.data[0] <= ' ') {
        kp_skip(&id, 1);
    }
    kp_zone zone;
    if (!kp_zone_open(id, &zone)) {
        return KP_MALFORMED;
    }
    const bool is_sure = !applies || kp_zone_shift(&zone, KP_TO_UTC, time);
    kp_zone_close(&zone);
    return is_sure ? KP_READ : KP_ZONE_IN_DOUBT;
}

static bool is_time_alone(kp_text written) {
    kp_text text = kp_trim_controls(written);
    const bool is_marked = text.data == written.data && kp_take_byte(&text, 'T');
    int64_t micros = 0;
    return (is_marked || kp_count_digits(text) < text.size) && take_time(&text, &micros) &&
           read_zone(text, false, NULL) == KP_READ;
}

kp_reading kp_read_timestamp(kp_text text, bool applies_zone, int64_t *microseconds) {
    kp_text rest = kp_trim_controls(text);
    kp_moment moment = {0};
    if (!take_date(&rest, TIMESTAMP_YEAR_DIGITS, &moment.days)) {
        return applies_zone && is_time_alone(text) ? KP_TIME_ALONE : KP_MALFORMED;
    }
    if (rest.size > 0 && !(take_separator(&rest) && take_time(&rest, &moment.micros))) {
        return KP_MALFORMED;
    }
    kp_int128 time = kp_micros_of(moment);
    const kp_reading reading = read_zone(rest, applies_zone, &time);
    *microseconds = (int64_t)time;
    return kp_integer_fits(time, KP_TYPE_BIGINT) ? reading : KP_MALFORMED;
}

bool kp_parse_timestamp(kp_text text, int64_t *microseconds) {
    return kp_read_timestamp(text, true, microseconds) == KP_READ;
}

int kp_nanoseconds_in(kp_text text) {
    const char *point = memchr(text.data, '.', text.size);
    kp_skip(&text, point != NULL ? (size_t)(point + 1 - text.data) : text.size);
    const size_t digits = kp_count_digits(text);
    int nanoseconds = 0;
    for (size_t at = 6; at < 9; at++) {
        nanoseconds = nanoseconds * 10 + (at < digits ? text.data[at] - '0' : 0);
    }
    return nanoseconds;
}

void kp_date_add_text(kp_buffer *out, int64_t days) {
    const kp_date date = kp_date_of(days);
    kp_buffer_printf(out, "%s%04" PRId64 "-%02d-%02d",
                     date.year < 0      ? "-"
                     : date.year > 9999 ? "+"
                                        : "",
                     date.year < 0 ? -date.year : date.year, (int)date.month, (int)date.day);
}

void kp_timestamp_add_text(kp_buffer *out, int64_t microseconds, int nanoseconds) {
    const kp_moment moment = kp_moment_of(microseconds);
    const int seconds = (int)(moment.micros / KP_MICROS_PER_SECOND);
    kp_date_add_text(out, moment.days);
    kp_buffer_printf(out, " %02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    kp_fraction_add_text(out,
                         moment.micros % KP_MICROS_PER_SECOND * KP_NANOS_PER_MICRO + nanoseconds);
}

void kp_fraction_add_text(kp_buffer *out, int64_t billionths) {
    if (billionths == 0) {
        return;
    }
    int digits = 9;
    for (; billionths % 10 == 0; billionths /= 10) {
        digits--;
    }
    kp_buffer_printf(out, ".%0*d", digits, (int)billionths);
}

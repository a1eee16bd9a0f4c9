#include "expr/date_patterns/pattern.h"
#include "expr/values/characters.h"
#include "value/calendar.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t number_for(char letter, kp_moment moment, kp_date date) {
    const int64_t hour = moment.micros / KP_MICROS_PER_HOUR;
    switch (letter) {
    case 'M':
    case 'L':
        return date.month;
    case 'Q':
    case 'q':
        return (date.month + 2) / 3;
    case 'd':
        return date.day;
    case 'D':
        return kp_day_of_year(moment.days);
    case 'H':
        return hour;
    case 'k':
        return hour == 0 ? 24 : hour;
    case 'K':
        return hour % 12;
    case 'h':
        return (hour + 11) % 12 + 1;
    case 'm':
        return moment.micros / KP_MICROS_PER_MINUTE % 60;
    default:
        return moment.micros / KP_MICROS_PER_SECOND % 60;
    }
}

static void add_year(kp_buffer *out, int64_t year, int width) {
    const size_t start = out->size;
    const int64_t digits = width == 2 ? llabs(year) % 100 : llabs(year);
    kp_buffer_printf(out, "%s%0*" PRId64, year < 0 && width != 2 ? "-" : "", width, digits);
    if (year > 0 && width >= 4 && out->size - start > (size_t)width) {
        out->size = start;
        kp_buffer_printf(out, "+%" PRId64, year);
    }
}

static const char *name_of_utc(char letter, size_t count) {
    static const char *const offsets[] = {"+00", "+0000", "+00:00", "+0000", "+00:00"};
    switch (letter) {
    case 'x':
        return offsets[count - 1];
    case 'Z':
        return count < 4 ? "+0000" : count == 4 ? "GMT" : "Z";
    case 'O':
        return "GMT";
    case 'X':
        return "Z";
    default:
        return count == 4 ? "Coordinated Universal Time" : "UTC";
    }
}

static void add_name(kp_buffer *out, const kp_date_pattern_piece *piece, kp_moment moment,
                     kp_date date) {
    static const char *const quarters[2][4] = {
        {"Q1", "Q2", "Q3", "Q4"}, {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}};
    static const char *const eras[2][2] = {{"BC", "AD"}, {"Before Christ", "Anno Domini"}};
    const bool is_full = piece->count == 4;
    switch (piece->letter) {
    case 'M':
    case 'L':
        kp_buffer_printf(out, "%.*s", is_full ? 9 : 3, kp_month_names[date.month - 1]);
        break;
    case 'E':
        kp_buffer_printf(out, "%.*s", is_full ? 9 : 3, kp_weekday_names[kp_weekday(moment.days)]);
        break;
    case 'Q':
    case 'q':
        kp_buffer_add(out, quarters[is_full][(date.month - 1) / 3]);
        break;
    case 'G':
        kp_buffer_add(out, eras[is_full][date.year > 0]);
        break;
    case 'a':
        kp_buffer_add(out, moment.micros < 12 * KP_MICROS_PER_HOUR ? "AM" : "PM");
        break;
    default:
        kp_buffer_add(out, name_of_utc(piece->letter, piece->count));
    }
}

void kp_date_pattern_format(const kp_date_pattern *pattern, int64_t timestamp, int nanoseconds,
                            kp_buffer *out) {
    const kp_moment moment = kp_moment_of(timestamp);
    const kp_date date = kp_date_of(moment.days);
    for (size_t index = 0; index < pattern->count; index++) {
        const kp_date_pattern_piece *piece = &pattern->pieces[index];
        const int width = (int)piece->count;
        if (piece->letter == 0) {
            kp_buffer_add_text(out, piece->text);
        } else if (piece->letter == 'y') {
            add_year(out, pattern->has_era && date.year < 1 ? 1 - date.year : date.year, width);
        } else if (piece->letter == 'S') {
            char digits[24];
            (void)snprintf(digits, sizeof digits, "%06d%03d",
                           (int)(moment.micros % KP_MICROS_PER_SECOND), nanoseconds);
            kp_buffer_append(out, digits, piece->count);
        } else if (piece->fewest_digits > 0) {
            kp_buffer_printf(out, "%0*" PRId64, width, number_for(piece->letter, moment, date));
        } else if (piece->letter != '[' && piece->letter != ']') {
            add_name(out, piece, moment, date);
        }
    }
}

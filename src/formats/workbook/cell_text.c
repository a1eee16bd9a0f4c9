#include "formats/workbook/cell_text.h"

#include "value/calendar.h"
#include "value/datetime_text.h"
#include "value/decimal.h"
#include "value/number_text.h"
#include "value/real_text.h"
#include "value/take.h"

#include <float.h>
#include <math.h>

/* Days count from the end of 1899, by a calendar that has a 29 February 1900. */
enum { FALSE_LEAP_DAY = 60, DAY_OF_1904 = 1462, DAY_OF_1970 = 25569, DAY_OF_10000 = 2958466 };

enum { MOST_ZEROS = 20, MOST_NOISE = 10 };

/* Writes at least `least` digits, and gives their end. */
static char *put_number(char *out, int64_t number, int least) {
    int count = 1;
    for (int64_t rest = number; rest >= 10; rest /= 10) {
        count++;
    }
    count = KP_MAX(count, least);
    for (int place = count; place-- > 0; number /= 10) {
        out[place] = (char)('0' + number % 10);
    }
    return out + count;
}

/* ---- Numbers ---- */

/* They have no sign, and no zero at their end. */
static kp_text spell_digits(bool is_negative, kp_digits number, char *room) {
    if (number.unscaled == 0) {
        return kp_text_of("0");
    }
    char digits[KP_REAL_SIZE];
    const int count = (int)(put_number(digits, number.unscaled, 1) - digits);
    const int whole = count - number.scale;
    const bool has_power = whole > MOST_ZEROS + 1 || whole < -MOST_ZEROS;
    const int point = has_power ? 1 : whole;
    char *out = room;
    *out = '-';
    out += is_negative;
    for (int place = KP_MIN(point - 1, 0); place < KP_MAX(count, point); place++) {
        if (place == point) {
            *out++ = '.';
        }
        *out++ = (char)(place >= 0 && place < count ? digits[place] : '0');
    }
    if (has_power) {
        out = put_number(stpcpy(out, whole > 0 ? "E" : "E-"), abs(whole - 1), 1);
    }
    return (kp_text){room, (size_t)(out - room)};
}

static kp_text spell_real(double value, char *room) {
    return spell_digits(value < 0, kp_real_least_digits(fabs(value), KP_TYPE_DOUBLE), room);
}

/* With no sign, zero or exponent that it could do without. */
static bool is_written_tidily(kp_text stored, const kp_exact *number) {
    (void)kp_take_byte(&stored, '-');
    const bool starts_well = number->digits == stored.data
                                 ? stored.data[0] != '.'
                                 : stored.data[0] == '0' && stored.data[1] == '.';
    return starts_well && !number->has_power && number->written_scale <= MOST_ZEROS &&
           (number->is_plain_integer || stored.data[stored.size - 1] > '0');
}

/* The fewest digits that give the same double. A whole number keeps even those that no double has,
 * since its writer meant them. */
static kp_text respell(kp_text stored, const kp_exact *number, char *room) {
    const bool is_tidy = number->count > 0 && is_written_tidily(stored, number);
    if (is_tidy && (number->is_plain_integer || number->count <= DBL_DIG)) {
        return stored;
    }
    if (number->count <= DBL_DECIMAL_DIG && number->exponent > -DBL_MAX_10_EXP + 1 &&
        number->exponent < DBL_MAX_10_EXP - DBL_DECIMAL_DIG) {
        const kp_digits written = {(int64_t)kp_exact_leading(number, number->count),
                                   (int)-number->exponent};
        kp_digits digits = written;
        if (number->count <= DBL_DIG || number->is_plain_integer ||
            kp_digits_shorten(written, &digits)) {
            for (; digits.unscaled % 10 == 0 && digits.unscaled != 0; digits.scale--) {
                digits.unscaled /= 10;
            }
            return is_tidy && digits.unscaled == written.unscaled
                       ? stored
                       : spell_digits(number->is_negative, digits, room);
        }
    }
    const double value = kp_exact_to_real(number, KP_TYPE_DOUBLE);
    return isfinite(value) ? spell_real(value, room) : stored;
}

/* ---- Dates and times ---- */

/* From days, if they are a whole number of microseconds but for noise. Some writers keep only 15
 * digits, which for a late date is coarser than the usual noise. */
static bool to_micros(double days, int64_t *micros) {
    const double whole = floor(days);
    const double exact = (days - whole) * (double)KP_MICROS_PER_DAY;
    const double lost = days * (double)KP_MICROS_PER_DAY * 5e-15;
    const double millisecond = round(exact / 1000) * 1000;
    const bool is_millisecond = fabs(exact - millisecond) <= fmax(MOST_NOISE, lost / 2.5);
    *micros =
        (int64_t)whole * KP_MICROS_PER_DAY + (int64_t)(is_millisecond ? millisecond : round(exact));
    return is_millisecond || fabs(exact - round(exact)) <= lost;
}

/* The hours may be any number. */
static char *put_time(char *out, int64_t micros) {
    const int64_t fraction = micros % KP_MICROS_PER_SECOND;
    out = put_number(out, micros / KP_MICROS_PER_HOUR, 2);
    *out++ = ':';
    out = put_number(out, micros / KP_MICROS_PER_MINUTE % 60, 2);
    *out++ = ':';
    out = put_number(out, micros / KP_MICROS_PER_SECOND % 60, 2);
    if (fraction == 0) {
        return out;
    }
    *out++ = '.';
    return fraction % 1000 == 0 ? put_number(out, fraction / 1000, 3)
                                : put_number(out, fraction, 6);
}

static char *put_moment(char *out, kp_date date, int64_t micros) {
    out = put_number(out, date.year, 4);
    *out++ = '-';
    out = put_number(out, date.month, 2);
    *out++ = '-';
    out = put_number(out, date.day, 2);
    *out = ' ';
    return micros != 0 ? put_time(out + 1, micros) : out;
}

static kp_date date_of_serial(int64_t day) {
    return day == FALSE_LEAP_DAY ? (kp_date){1900, 2, 29}
                                 : kp_date_of(day + (day < FALSE_LEAP_DAY) - DAY_OF_1970);
}

/* Leaves the cell a number when the style can't show it. */
static void spell_days(double days, kp_number_style style, bool counts_from_1904,
                       kp_cell_room *room, kp_sheet_cell *cell) {
    int64_t micros = 0;
    if (!(fabs(days) < DAY_OF_10000) || !to_micros(fabs(days), &micros)) {
        return;
    }
    const bool is_negative = days < 0 && micros > 0;
    const int64_t day = micros / KP_MICROS_PER_DAY + (counts_from_1904 ? DAY_OF_1904 : 0);
    const bool is_time = !is_negative && micros < KP_MICROS_PER_DAY;
    char *end = room->text;
    if (is_time || style == KP_SHOWS_DURATION) {
        *end = '-';
        end = put_time(end + is_negative, micros);
        cell->kind = is_time ? KP_CELL_TIME : KP_CELL_DURATION;
    } else if (!is_negative && day < DAY_OF_10000) {
        end = put_moment(end, date_of_serial(day), micros % KP_MICROS_PER_DAY);
        cell->kind = KP_CELL_DATE;
    } else {
        return;
    }
    cell->serial = cell->text;
    cell->text = (kp_text){room->text, (size_t)(end - room->text)};
}

void kp_spell_number(kp_text stored, kp_number_style style, bool counts_from_1904,
                     kp_cell_room *room, kp_sheet_cell *cell) {
    kp_exact number;
    cell->text = stored = kp_text_trim(stored);
    if (!kp_read_numeral(stored, &number)) {
        return;
    }
    cell->kind = KP_CELL_NUMBER;
    cell->text = respell(stored, &number, room->serial);
    if (style != KP_SHOWS_NUMBER) {
        spell_days(kp_exact_to_real(&number, KP_TYPE_DOUBLE), style, counts_from_1904, room, cell);
    }
}

/* As in PT36H0M0S, which LibreOffice and openpyxl write. */
static bool read_duration(kp_text text, double *days) {
    static const struct {
        char letter;
        double in_a_day;
    } units[] = {{'D', 1}, {'H', 24}, {'M', 24 * 60}, {'S', KP_SECONDS_PER_DAY}};
    const double sign = kp_take_byte(&text, '-') ? -1 : 1;
    if (!kp_take_byte(&text, 'P')) {
        return false;
    }
    *days = 0;
    for (size_t index = 0; index < KP_COUNT(units) && (index != 1 || kp_take_byte(&text, 'T'));
         index++) {
        const char *letter = memchr(text.data, units[index].letter, text.size);
        kp_exact count;
        if (letter != NULL &&
            kp_read_numeral((kp_text){text.data, (size_t)(letter - text.data)}, &count)) {
            *days += sign * kp_exact_to_real(&count, KP_TYPE_DOUBLE) / units[index].in_a_day;
            kp_skip(&text, (size_t)(letter + 1 - text.data));
        }
    }
    return text.size == 0;
}

/* A time alone is put on 1 January 1970. */
static bool read_moment(kp_text text, bool is_time, int64_t *micros) {
    char dated[128];
    const int size = snprintf(dated, sizeof dated, "%s%.*s", is_time ? "1970-01-01T" : "",
                              (int)text.size, text.data);
    text = (kp_text){dated, (size_t)size};
    if (text.size >= sizeof dated || text.size < strlen("2000-01-01") ||
        kp_read_timestamp(text, true, micros) != KP_READ) {
        return false;
    }
    *micros += kp_nanoseconds_in(text) >= KP_NANOS_PER_MICRO / 2;
    const int64_t millisecond = kp_floor_divide(*micros + 500, 1000) * 1000;
    *micros = llabs(*micros - millisecond) <= MOST_NOISE ? millisecond : *micros;
    return true;
}

void kp_spell_date(kp_text stored, bool counts_from_1904, kp_cell_room *room, kp_sheet_cell *cell) {
    cell->text = stored = kp_text_trim(stored);
    const bool is_time = kp_take_byte(&stored, 'T') || (stored.size > 2 && stored.data[2] == ':');
    double days = 0;
    int64_t micros = 0;
    if (!is_time && read_duration(stored, &days) && isfinite(days)) {
        *cell =
            (kp_sheet_cell){cell->column, KP_CELL_NUMBER, .text = spell_real(days, room->serial)};
        spell_days(days, KP_SHOWS_DURATION, false, room, cell);
        return;
    }
    if (!read_moment(stored, is_time, &micros)) {
        return;
    }
    const kp_moment moment = kp_moment_of(micros);
    const kp_date date = kp_date_of(moment.days);
    if (date.year < 0 || date.year > 9999) {
        return;
    }
    int64_t day = moment.days + DAY_OF_1970;
    day -= counts_from_1904 ? DAY_OF_1904 : day > 0 && day <= FALSE_LEAP_DAY;
    const char *end =
        is_time ? put_time(room->text, moment.micros) : put_moment(room->text, date, moment.micros);
    cell->kind = is_time ? KP_CELL_TIME : KP_CELL_DATE;
    cell->text = (kp_text){room->text, (size_t)(end - room->text)};
    cell->serial =
        spell_real((double)(is_time ? 0 : day) + (double)moment.micros / (double)KP_MICROS_PER_DAY,
                   room->serial);
}

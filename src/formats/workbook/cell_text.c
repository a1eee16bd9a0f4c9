#include "formats/workbook/cell_text.h"

#include "value/decimal.h"
#include "value/number_text.h"
#include "value/real_text.h"
#include "value/take.h"

#include <inttypes.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Days count from the end of 1899, and are right only after the leap day that 1900 never had. */
enum { FIRST_TRUE_DAY = 61, DAY_OF_1970 = 25569, DAY_OF_10000 = 2958466, MS_IN_DAY = 86400000 };

enum { DAY_OF_1904 = 1462 };

/* A double keeps any 15 digits, and 17 tell it from all others. */
enum { LONGEST_NUMBER = 26, EXACT_DIGITS = 15, MOST_DIGITS = 17, MOST_ZEROS = 20 };

/* Takes only the spellings that writers store. */
static bool read_stored(kp_text stored, kp_exact *number) {
    if (stored.size == 0 || stored.size > LONGEST_NUMBER || !kp_read_numeral(stored, number)) {
        return false;
    }
    (void)kp_take_byte(&stored, '-');
    const size_t whole = kp_count_digits(stored);
    const bool is_padded = whole > 1 && stored.data[0] == '0';
    kp_skip(&stored, whole);
    const bool has_point = kp_take_byte(&stored, '.');
    const size_t fraction = kp_count_digits(stored);
    kp_skip(&stored, fraction + number->has_power);
    /* 1E5 is a code: writers store 1E+5 or 1.0E5. */
    return whole > 0 && !is_padded && has_point == (fraction > 0) &&
           (!number->has_power ||
            (whole == 1 && (kp_take_sign(&stored) != 0 || has_point) && stored.size <= 3));
}

bool kp_cell_is_number(kp_text stored) {
    return read_stored(stored, &(kp_exact){0});
}

/* The fewest digits that give the same double. Digits that no double has are a text's, and stay. */
static kp_digits shortest(const kp_exact *number, int count) {
    const kp_digits stored = {(int64_t)kp_exact_leading(number, (size_t)count),
                              (int)number->written_scale};
    const double size = fabs(kp_exact_to_real(number, KP_TYPE_DOUBLE));
    if (count > EXACT_DIGITS && isfinite(size) &&
        kp_real_rounded(size, count).unscaled == stored.unscaled) {
        for (int fewer = EXACT_DIGITS; fewer < count; fewer++) {
            const kp_digits shorter = kp_real_rounded(size, fewer);
            if (kp_decimal_to_real(shorter.unscaled, shorter.scale, KP_TYPE_DOUBLE) == size) {
                return shorter;
            }
        }
    }
    return stored;
}

static kp_text spell(const char *sign, kp_digits number, char *room) {
    static const char zeros[MOST_ZEROS + 1] = "00000000000000000000";
    for (; number.unscaled % 10 == 0; number.scale--) {
        number.unscaled /= 10;
    }
    char digits[MOST_DIGITS + 4];
    const int whole = snprintf(digits, sizeof digits, "%" PRId64, number.unscaled) - number.scale;
    const size_t size = KP_CELL_TEXT_SIZE;
    if (whole > MOST_ZEROS + 1 || whole < -MOST_ZEROS) {
        (void)snprintf(room, size, "%s%c%s%sE%d", sign, digits[0], digits[1] != '\0' ? "." : "",
                       digits + 1, whole - 1);
    } else if (number.scale <= 0) {
        (void)snprintf(room, size, "%s%s%.*s", sign, digits, -number.scale, zeros);
    } else if (whole > 0) {
        (void)snprintf(room, size, "%s%.*s.%s", sign, whole, digits, digits + whole);
    } else {
        (void)snprintf(room, size, "%s0.%.*s%s", sign, -whole, zeros, digits);
    }
    return kp_text_of(room);
}

/* One spelling for 12 and 12.0, or for 12000000 and 1.2E7. No writer stores a number as 1.10, so
 * that is a text among the numbers. */
static kp_text respell(kp_text stored, const kp_exact *number, char *room) {
    const bool is_padded = number->written_scale > 1 && stored.data[stored.size - 1] == '0';
    if (number->is_plain_integer || (is_padded && !number->has_power)) {
        return stored;
    }
    const int count = (int)((int64_t)number->count + number->exponent + number->written_scale);
    return number->count == 0 ? kp_text_of("0")
           : count > MOST_DIGITS
               ? stored
               : spell(number->is_negative ? "-" : "", shortest(number, count), room);
}

static kp_text moment(kp_text stored, double days, char *room) {
    const double rounded = round(days * MS_IN_DAY);
    const bool has_date = days >= FIRST_TRUE_DAY && days < DAY_OF_10000;
    if (fabs(days * MS_IN_DAY - rounded) > 0.01 ||
        !(has_date || (days >= 0 && rounded < MS_IN_DAY))) {
        return stored;
    }
    const int64_t ms = (int64_t)rounded;
    const time_t seconds = ms / 1000 - (int64_t)DAY_OF_1970 * (MS_IN_DAY / 1000);
    struct tm calendar;
    (void)gmtime_r(&seconds, &calendar);
    size_t size = !has_date             ? strftime(room, KP_CELL_TEXT_SIZE, "%T", &calendar)
                  : ms % MS_IN_DAY == 0 ? strftime(room, KP_CELL_TEXT_SIZE, "%F", &calendar)
                                        : strftime(room, KP_CELL_TEXT_SIZE, "%F %T", &calendar);
    if (ms % 1000 != 0) {
        size += (size_t)snprintf(room + size, KP_CELL_TEXT_SIZE - size, ".%03d", (int)(ms % 1000));
    }
    return (kp_text){room, size};
}

kp_text kp_cell_text(kp_text stored, kp_cell_style style, char room[KP_CELL_TEXT_SIZE]) {
    kp_exact number;
    if (style == KP_CELL_AS_STORED || !read_stored(stored, &number)) {
        return stored;
    }
    if (style == KP_CELL_BOOLEAN && stored.size == 1 && stored.data[0] <= '1') {
        return kp_text_of(stored.data[0] == '1' ? "true" : "false");
    }
    if (style != KP_CELL_MOMENT && style != KP_CELL_MOMENT_FROM_1904) {
        return respell(stored, &number, room);
    }
    const double days = kp_exact_to_real(&number, KP_TYPE_DOUBLE);
    return moment(stored, days + (style == KP_CELL_MOMENT_FROM_1904 && days >= 1 ? DAY_OF_1904 : 0),
                  room);
}

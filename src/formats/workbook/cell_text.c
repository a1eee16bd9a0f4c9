#include "formats/workbook/cell_text.h"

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

/* A number as its digits times a power of ten, since strtod expects the locale's point. */
typedef struct number {
    char digits[LONGEST_NUMBER + 1];
    int digit_count;
    int exponent;
    bool is_negative;
    bool has_point;
    bool has_power;
} number;

static const char *take_digits(const char *at, number *parts) {
    for (; *at >= '0' && *at <= '9'; at++) {
        if (*at != '0' || parts->digit_count > 0) {
            parts->digits[parts->digit_count++] = *at;
        }
        parts->exponent -= parts->has_point;
    }
    return at;
}

static bool split(kp_text stored, number *parts) {
    char text[LONGEST_NUMBER + 1] = "";
    if (stored.size == 0 || stored.size > LONGEST_NUMBER) {
        return false;
    }
    memcpy(text, stored.data, stored.size);
    *parts = (number){.is_negative = text[0] == '-'};
    const char *first = text + parts->is_negative;
    const char *at = take_digits(first, parts);
    if (at == first || (first[0] == '0' && at > first + 1)) {
        return false;
    }
    const bool may_have_power = at == first + 1;
    if (at[0] == '.' && at[1] >= '0' && at[1] <= '9') {
        parts->has_point = true;
        at = take_digits(at + 1, parts);
    }
    if (may_have_power && (at[0] == 'E' || at[0] == 'e')) {
        const bool has_sign = at[1] == '-' || at[1] == '+';
        const size_t size = strspn(at + 1 + has_sign, "0123456789");
        /* 1E5 is a code: writers store 1E+5 or 1.0E5. */
        if (size == 0 || size > 3 || !(has_sign || parts->has_point)) {
            return false;
        }
        parts->has_power = true;
        parts->exponent += (int)strtol(at + 1, NULL, 10);
        at += 1 + has_sign + size;
    }
    return at == text + stored.size;
}

static double value_of(const number *parts) {
    char text[KP_CELL_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%s0%se%d", parts->is_negative ? "-" : "", parts->digits,
                   parts->exponent);
    return strtod(text, NULL);
}

bool kp_cell_is_number(kp_text stored) {
    return split(stored, &(number){0});
}

static number rounded_to(double value, int digits) {
    char text[KP_CELL_TEXT_SIZE];
    (void)snprintf(text, sizeof text, "%.*e", digits - 1, value);
    char *comma = strchr(text, ',');
    if (comma != NULL) {
        *comma = '.';
    }
    number parts = {0};
    (void)split(kp_text_of(text), &parts);
    return parts;
}

/* The fewest digits that give the same double. Digits that no double has are a text's, and stay. */
static number shortest(const number *parts) {
    const double value = value_of(parts);
    if (parts->digit_count > EXACT_DIGITS &&
        strcmp(rounded_to(value, parts->digit_count).digits, parts->digits) == 0) {
        for (int digits = EXACT_DIGITS; digits < parts->digit_count; digits++) {
            const number shorter = rounded_to(value, digits);
            if (value_of(&shorter) == value) {
                return shorter;
            }
        }
    }
    return *parts;
}

static kp_text spell(number parts, char *room) {
    static const char zeros[MOST_ZEROS + 1] = "00000000000000000000";
    while (parts.digit_count > 0 && parts.digits[parts.digit_count - 1] == '0') {
        parts.digits[--parts.digit_count] = '\0';
        parts.exponent++;
    }
    const char *sign = parts.is_negative ? "-" : "";
    const char *digits = parts.digits;
    const int whole = parts.digit_count + parts.exponent;
    const size_t size = KP_CELL_TEXT_SIZE;
    if (parts.digit_count == 0) {
        return kp_text_of("0");
    }
    if (whole > MOST_ZEROS + 1 || whole < -MOST_ZEROS) {
        (void)snprintf(room, size, "%s%c%s%sE%d", sign, digits[0], digits[1] != '\0' ? "." : "",
                       digits + 1, whole - 1);
    } else if (parts.exponent >= 0) {
        (void)snprintf(room, size, "%s%s%.*s", sign, digits, parts.exponent, zeros);
    } else if (whole > 0) {
        (void)snprintf(room, size, "%s%.*s.%s", sign, whole, digits, digits + whole);
    } else {
        (void)snprintf(room, size, "%s0.%.*s%s", sign, -whole, zeros, digits);
    }
    return kp_text_of(room);
}

/* One spelling for 12 and 12.0, or for 12000000 and 1.2E7. No writer stores a number as 1.10, so
 * that is a text among the numbers. */
static kp_text respell(kp_text stored, const number *parts, char *room) {
    const bool is_padded = parts->exponent < -1 && stored.data[stored.size - 1] == '0';
    const bool is_respelt = parts->has_power || (parts->has_point && !is_padded);
    return is_respelt && parts->digit_count <= MOST_DIGITS ? spell(shortest(parts), room) : stored;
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
    number parts;
    if (style == KP_CELL_AS_STORED || !split(stored, &parts)) {
        return stored;
    }
    if (style == KP_CELL_BOOLEAN && stored.size == 1 && stored.data[0] <= '1') {
        return kp_text_of(stored.data[0] == '1' ? "true" : "false");
    }
    if (style == KP_CELL_MOMENT_FROM_1904) {
        const double days = value_of(&parts);
        return moment(stored, days >= 1 ? days + DAY_OF_1904 : days, room);
    }
    return style == KP_CELL_MOMENT ? moment(stored, value_of(&parts), room)
                                   : respell(stored, &parts, room);
}

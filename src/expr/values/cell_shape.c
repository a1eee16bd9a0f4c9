#include "expr/values/cell_shape.h"

#include "base/error.h"
#include "value/datetime_text.h"
#include "value/number_text.h"

#include <math.h>
#include <strings.h>

/* A run of digits or letters, and the mark that follows it. */
typedef struct part {
    size_t digits;
    int number; /* of its first two digits */
    bool is_month_name;
    char mark;
} part;

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_letter(char byte) {
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

static bool starts_with_month(const char *word) {
    static const char months[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (const char *month = months; *month != '\0'; month += 3) {
        if (strncasecmp(word, month, 3) == 0) {
            return true;
        }
    }
    return false;
}

static void read_parts(kp_text cell, part parts[3]) {
    const char *at = cell.data;
    const char *end = cell.data + cell.size;
    for (part *next = parts; next < parts + 3; next++) {
        *next = (part){0};
        const char *start = at;
        for (; at < end && is_digit(*at); at++) {
            next->number = next->digits++ < 2 ? next->number * 10 + (*at - '0') : next->number;
        }
        while (next->digits == 0 && at < end && is_letter(*at)) {
            at++;
        }
        next->is_month_name = next->digits == 0 && at - start >= 3 && starts_with_month(start);
        if (at < end) {
            next->mark = *at++;
            at += at < end && *at == ' ';
        }
    }
}

static bool is_up_to(part field, int most) {
    return field.digits <= 2 && field.number >= 1 && field.number <= most;
}

static bool is_year_first(const part parts[3], const char *marks) {
    return parts[0].digits == 4 && is_up_to(parts[1], 12) && is_up_to(parts[2], 31) &&
           parts[0].mark == parts[1].mark && strchr(marks, parts[0].mark) != NULL;
}

/* Such a cell is a timestamp only if its parts are those of a date. */
static bool starts_as_iso_date(kp_text cell) {
    const char *const at = cell.data;
    return cell.size >= KP_ISO_DATE_SIZE && is_digit(at[0]) && at[4] == '-' && at[7] == '-';
}

bool kp_cell_read_moment(kp_text cell, int64_t *microseconds) {
    if (starts_as_iso_date(cell)) {
        return kp_parse_timestamp(cell, microseconds);
    }
    part parts[3];
    read_parts(kp_text_trim(cell), parts);
    return is_year_first(parts, "-") && kp_parse_timestamp(cell, microseconds);
}

bool kp_cell_read_special(kp_text cell, double *value) {
    const kp_text word = kp_text_trim(cell);
    const size_t sign = word.size > 0 && (word.data[0] == '-' || word.data[0] == '+');
    return word.size > sign && is_letter(word.data[sign]) &&
           kp_read_real(word, KP_TYPE_DOUBLE, value) && !isfinite(*value);
}

bool kp_cell_is_local_date(kp_text cell) {
    part parts[3];
    read_parts(kp_text_trim(cell), parts);
    const part first = parts[0];
    const part second = parts[1];
    const part year = parts[2];
    if (is_year_first(parts, "/.")) {
        return true;
    }
    if ((year.digits != 4 && year.digits != 2) || strchr(" T,", year.mark) == NULL) {
        return false;
    }
    if (first.is_month_name || second.is_month_name) {
        return is_up_to(first, 31) || is_up_to(second, 31);
    }
    /* 1.2.10 is more likely a version. */
    const char *marks = year.digits == 4 ? "/-." : "/-";
    return first.mark == second.mark && strchr(marks, first.mark) != NULL &&
           ((is_up_to(first, 31) && is_up_to(second, 12)) ||
            (is_up_to(first, 12) && is_up_to(second, 31)));
}

bool kp_cell_is_comma_number(kp_text cell) {
    const kp_text number = kp_text_trim(cell);
    bool has_comma = false;
    bool follows_digit = false;
    for (size_t at = number.size > 0 && number.data[0] == '-'; at < number.size; at++) {
        const char byte = number.data[at];
        if (!is_digit(byte) && !(follows_digit && (byte == ',' || byte == '.' || byte == ' '))) {
            return false;
        }
        has_comma |= byte == ',';
        follows_digit = is_digit(byte);
    }
    return has_comma && follows_digit;
}

/* Reading is strict, as in Java, except that case is ignored and a missing field has a default. */
#include "expr/date_patterns/pattern.h"
#include "expr/values/characters.h"
#include "expr/values/temporal.h"
#include "expr/values/zone_move.h"
#include "value/decimal.h"
#include "value/take.h"

#include <ctype.h>

/* In the order of `letters`. */
enum {
    YEAR,
    MONTH,
    DAY,
    DAY_OF_YEAR,
    HOUR,
    HOUR_FROM_1,
    HALF_DAY_HOUR,
    HALF_DAY_HOUR_FROM_1,
    HALF_DAY,
    MINUTE,
    SECOND,
    NANOS,
    OFFSET,
    FIELD_COUNT,
};

static const char letters[] = "yMdDHkKhamsS";
static const struct {
    int64_t least;
    int64_t most;
} ranges[FIELD_COUNT] = {
    {-999999999, 999999999},
    {1, 12},
    {1, 31},
    {1, 366},
    {0, 23},
    {1, 24},
    {0, 11},
    {1, 12},
    {0, 1},
    {0, 59},
    {0, 59},
    {0, 999999999},
    {-KP_MOST_OFFSET_SECONDS, KP_MOST_OFFSET_SECONDS},
};

typedef struct reading {
    kp_text rest;
    int64_t values[FIELD_COUNT];
    bool has[FIELD_COUNT];
    kp_text region;
} reading;

/* A field that is given twice must agree with itself. */
static bool set(reading *read, size_t field, int64_t value) {
    const bool agrees = !read->has[field] || read->values[field] == value;
    read->has[field] = true;
    read->values[field] = value;
    return agrees;
}

static bool take_digits(kp_text *rest, const kp_date_pattern_piece *piece, int64_t *value) {
    const bool is_long_year = piece->letter == 'y' && piece->count >= 4;
    const int sign = piece->most_digits == KP_MOST_DIGITS ? kp_take_sign(rest) : 0;
    const size_t found = KP_MIN(kp_count_digits(*rest), piece->most_digits + piece->digits_after);
    const size_t count = found > piece->fewest_digits + piece->digits_after
                             ? found - piece->digits_after
                             : piece->fewest_digits;
    if (piece->letter == 'S') {
        const bool is_taken = kp_take_number(rest, count, count, value);
        *value *= (int64_t)kp_power_of_ten(9 - (int)count);
        return is_taken;
    }
    if (!kp_take_number(rest, count, count, value)) {
        return false;
    }
    *value += piece->letter == 'y' && piece->count == 2 ? 2000 : 0;
    if (sign < 0) {
        *value = -*value;
        return *value != 0;
    }
    /* A year has a plus just when it is longer than its pattern. */
    return (sign > 0) == (is_long_year && count > piece->fewest_digits);
}

static bool take_month(reading *read, bool is_full) {
    for (int64_t month = 1; month <= 12; month++) {
        const char *name = kp_month_names[month - 1];
        if (kp_take_letters(&read->rest, name, is_full ? strlen(name) : 3)) {
            return set(read, MONTH, month);
        }
    }
    return false;
}

static bool take_sixtieths(kp_text *rest, bool has_colon, int64_t *value) {
    kp_text after = *rest;
    int64_t taken = 0;
    if ((has_colon && !kp_take_byte(&after, ':')) || !kp_take_number(&after, 2, 2, &taken) ||
        taken > 59) {
        return false;
    }
    *rest = after;
    *value = taken;
    return true;
}

/* The five forms are those of X to XXXXX: +01, +0130, +01:30, +013015 and +01:30:15. */
static bool take_offset(reading *read, size_t form) {
    const bool has_colon = form == 3 || form == 5;
    const int sign = kp_take_sign(&read->rest);
    int64_t hours = 0;
    int64_t minutes = 0;
    int64_t seconds = 0;
    if (sign == 0 || !kp_take_number(&read->rest, 2, 2, &hours) ||
        (!take_sixtieths(&read->rest, has_colon, &minutes) && form > 1)) {
        return false;
    }
    if (form > 3) {
        (void)take_sixtieths(&read->rest, has_colon, &seconds);
    }
    return set(read, OFFSET, sign * (hours * 3600 + minutes * 60 + seconds));
}

static bool take_zone(reading *read) {
    kp_text *rest = &read->rest;
    const bool is_utc = kp_take_word(rest, "UTC") || kp_take_word(rest, "GMT");
    if (rest->size > 0 && (rest->data[0] == '+' || rest->data[0] == '-')) {
        return take_offset(read, 5);
    }
    size_t size = 0;
    while (!is_utc && size < rest->size &&
           (isalnum((unsigned char)rest->data[size]) || kp_is_one_of(rest->data[size], "/_-+"))) {
        size++;
    }
    read->region = is_utc ? kp_text_of("Z") : (kp_text){rest->data, size};
    kp_skip(rest, size);
    return read->region.size > 0;
}

static bool take_piece(reading *read, const kp_date_pattern_piece *piece) {
    const char letter = (char)(piece->letter == 'L' ? 'M' : piece->letter);
    kp_text *rest = &read->rest;
    int64_t value = 0;
    if (piece->fewest_digits > 0) {
        return take_digits(rest, piece, &value) &&
               set(read, (size_t)(strchr(letters, letter) - letters), value);
    }
    switch (letter) {
    case 0:
        return kp_take_letters(rest, piece->text.data, piece->text.size);
    case 'M':
        return take_month(read, piece->count == 4);
    case 'a':
        value = kp_take_word(rest, "PM");
        return (value == 1 || kp_take_word(rest, "AM")) && set(read, HALF_DAY, value);
    case 'V':
    case 'z':
        return take_zone(read);
    default:
        if ((letter == 'X' || (letter == 'Z' && piece->count == 5)) && kp_take_word(rest, "Z")) {
            return set(read, OFFSET, 0);
        }
        return take_offset(read, letter == 'Z' && piece->count < 4 ? 2 : piece->count);
    }
}

/* Goes on to the end of the pattern or of an optional part, even when a piece does not match. */
static bool take_section(reading *read, const kp_date_pattern *pattern, size_t *at) {
    bool matches = true;
    while (*at < pattern->count) {
        const kp_date_pattern_piece *piece = &pattern->pieces[(*at)++];
        if (piece->letter == ']') {
            break;
        }
        if (piece->letter == '[') {
            reading tried = *read;
            *read = take_section(&tried, pattern, at) ? tried : *read;
        } else {
            matches = matches && take_piece(read, piece);
        }
    }
    return matches;
}

static int64_t value_or(const reading *read, size_t field, int64_t otherwise) {
    return read->has[field] ? read->values[field] : otherwise;
}

static bool settle_date(reading *read, int64_t *days) {
    kp_date date = {value_or(read, YEAR, 1970), 1, 1};
    if (read->has[DAY_OF_YEAR]) {
        *days = kp_days_of(date) + read->values[DAY_OF_YEAR] - 1;
        date = kp_date_of(*days);
        return date.year == value_or(read, YEAR, 1970) && set(read, MONTH, date.month) &&
               set(read, DAY, date.day);
    }
    date = (kp_date){date.year, value_or(read, MONTH, 1), value_or(read, DAY, 1)};
    *days = kp_days_of(date);
    return kp_date_exists(date);
}

static bool settle_time(reading *read, int64_t *micros) {
    const int64_t *values = read->values;
    if ((read->has[HOUR_FROM_1] && !set(read, HOUR, values[HOUR_FROM_1] % 24)) ||
        (read->has[HALF_DAY_HOUR_FROM_1] &&
         !set(read, HALF_DAY_HOUR, values[HALF_DAY_HOUR_FROM_1] % 12))) {
        return false;
    }
    if (read->has[HOUR] &&
        (!set(read, HALF_DAY, values[HOUR] / 12) || !set(read, HALF_DAY_HOUR, values[HOUR] % 12))) {
        return false;
    }
    *micros = (values[HALF_DAY] * 12 + values[HALF_DAY_HOUR]) * KP_MICROS_PER_HOUR +
              values[MINUTE] * KP_MICROS_PER_MINUTE + values[SECOND] * KP_MICROS_PER_SECOND +
              values[NANOS] / KP_NANOS_PER_MICRO;
    return true;
}

static bool read_moment(reading *read, const kp_date_pattern *pattern, kp_moment *moment) {
    size_t at = 0;
    if (!take_section(read, pattern, &at) || read->rest.size > 0) {
        return false;
    }
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        const int64_t value = value_or(read, field, ranges[field].least);
        if (value < ranges[field].least || value > ranges[field].most) {
            return false;
        }
    }
    return settle_date(read, &moment->days) && settle_time(read, &moment->micros);
}

kp_status kp_date_pattern_parse(kp_evaluation *run, const kp_expr *at,
                                const kp_date_pattern *pattern, kp_text text, int64_t *timestamp,
                                int *nanoseconds) {
    reading read = {.rest = text};
    kp_moment moment = {0};
    const bool is_read = read_moment(&read, pattern, &moment);
    const bool has_region = read.region.size > 0 && !kp_is_word(read.region, "Z");
    const kp_value value = {.text = text};
    if (has_region &&
        (read.has[OFFSET] || memchr(read.region.data, '/', read.region.size) == NULL)) {
        return KP_DECLINE(run, at,
                          "%s has a zone's name, whose meaning depends on Spark's Java; replace it "
                          "with an offset, or with a region such as Europe/Oslo",
                          kp_show(run, KP_TYPE(STRING), value));
    }
    if (!is_read) {
        return KP_RAISE(run, at,
                        "%s is no date in this pattern; correct the pattern, or use try_to_date or "
                        "try_to_timestamp to take it as NULL",
                        kp_show(run, KP_TYPE(STRING), value));
    }
    kp_int128 time = kp_micros_of(moment);
    if (at->type.kind != KP_TYPE_TIMESTAMP_NTZ) {
        time -= (kp_int128)read.values[OFFSET] * KP_MICROS_PER_SECOND;
        KP_TRY(has_region ? kp_zone_move(run, at, read.region, KP_TO_UTC, &time) : KP_OK);
    }
    *timestamp = (int64_t)time;
    *nanoseconds = (int)(read.values[NANOS] % KP_NANOS_PER_MICRO);
    return *timestamp == time ? KP_OK
                              : KP_DECLINE(run, at, "%s is out of range; leave such rows out",
                                           kp_show(run, KP_TYPE(STRING), value));
}

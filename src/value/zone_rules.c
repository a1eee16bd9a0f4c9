#include "value/zone_rules.h"

#include "base/vector.h"
#include "value/calendar.h"
#include "value/take.h"

#include <ctype.h>
#include <stdio.h>

enum { HEADER_SIZE = 44, KIND_SIZE = 6, MOST_FILE_SIZE = 1 << 14, HOUR = 3600 };

/* The counts at the end of a header. */
enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, CHANGES, KINDS, LETTERS };

static int64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = bytes[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t index = 0; index < size; index++) {
        value = value << 8 | bytes[index];
    }
    return (int64_t)value;
}

static size_t count_of(const uint8_t *header, size_t which) {
    return (uint32_t)big_endian(header + 20 + 4 * which, 4);
}

/* A file has two blocks, with times of 4 bytes and then of 8. */
static const uint8_t *take_block(kp_text *file, size_t time_size) {
    const uint8_t *header = (const uint8_t *)file->data;
    if (file->size < HEADER_SIZE || memcmp(header, "TZif", 4) != 0) {
        return NULL;
    }
    const size_t size = HEADER_SIZE + count_of(header, CHANGES) * (time_size + 1) +
                        count_of(header, KINDS) * KIND_SIZE + count_of(header, LETTERS) +
                        count_of(header, LEAPS) * (time_size + 4) +
                        count_of(header, STANDARD_FLAGS) + count_of(header, UT_FLAGS);
    if (size > file->size) {
        return NULL;
    }
    kp_skip(file, size);
    return header;
}

static void skip_name(kp_text *rule) {
    const bool is_quoted = kp_take_byte(rule, '<');
    while (rule->size > 0 &&
           (is_quoted ? !kp_take_byte(rule, '>') : isalpha((unsigned char)rule->data[0]))) {
        kp_skip(rule, 1);
    }
}

static int64_t take_clock(kp_text *rule, int64_t otherwise) {
    const int sign = kp_take_sign(rule) < 0 ? -1 : 1;
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!kp_take_number(rule, 1, 3, &hours)) {
        return otherwise;
    }
    (void)(kp_take_byte(rule, ':') && kp_take_number(rule, 2, 2, &minutes));
    return sign * (hours * HOUR + minutes * 60);
}

static bool take_change(kp_text *rule, kp_zone_change *change) {
    const bool is_read = kp_take_word(rule, ",M") && kp_take_number(rule, 1, 2, &change->month) &&
                         kp_take_byte(rule, '.') && kp_take_number(rule, 1, 1, &change->week) &&
                         kp_take_byte(rule, '.') && kp_take_number(rule, 1, 1, &change->weekday);
    change->seconds = kp_take_byte(rule, '/') ? take_clock(rule, 0) : 2 * (int64_t)HOUR;
    return is_read && change->month >= 1 && change->month <= 12;
}

/* As in CET-1CEST,M3.5.0,M10.5.0/3, where offsets count westward. */
static bool read_yearly(kp_text rule, kp_zone_change *changes) {
    (void)kp_take_byte(&rule, '\n');
    skip_name(&rule);
    changes[1].offset = -take_clock(&rule, 0);
    if (kp_take_byte(&rule, '\n')) {
        return true;
    }
    skip_name(&rule);
    changes[0].offset = -take_clock(&rule, -changes[1].offset - HOUR);
    return take_change(&rule, &changes[0]) && take_change(&rule, &changes[1]);
}

/* The name comes from a filter or from the data, so it must not lead out of the database. */
static bool is_region_name(kp_text name) {
    bool is_plain = name.size > 0 && isupper((unsigned char)name.data[0]);
    for (size_t index = 0; is_plain && index < name.size; index++) {
        is_plain =
            isalnum((unsigned char)name.data[index]) || kp_is_one_of(name.data[index], "/_+-");
    }
    return is_plain;
}

bool kp_zone_rules_load(kp_text region, kp_zone_rules *rules) {
    *rules = (kp_zone_rules){0};
    char path[128];
    (void)snprintf(path, sizeof path, "/usr/share/zoneinfo/%.*s", (int)region.size, region.data);
    FILE *stream = is_region_name(region) ? fopen(path, "rbe") : NULL;
    if (stream == NULL) {
        return false;
    }
    if (kp_buffer_reserve(&rules->file, MOST_FILE_SIZE)) {
        rules->file.size = fread(rules->file.data, 1, MOST_FILE_SIZE, stream);
    }
    (void)fclose(stream);
    kp_text rest = kp_buffer_text(&rules->file);
    const uint8_t *header = take_block(&rest, 4) != NULL ? take_block(&rest, 8) : NULL;
    if (header == NULL) {
        return false;
    }
    rules->count = count_of(header, CHANGES);
    rules->times = header + HEADER_SIZE;
    rules->kinds = rules->times + 8 * rules->count;
    rules->offsets = rules->kinds + rules->count;
    return read_yearly(rest, rules->changes);
}

static int64_t time_of(const kp_zone_rules *rules, size_t which, int64_t year) {
    const kp_zone_change *change = &rules->changes[which];
    const int64_t first = kp_days_of((kp_date){year, change->month, 1});
    int64_t day = kp_floor_remainder(change->weekday - kp_weekday(first + 1), 7);
    day += 7 * (change->week - 1);
    day -= day >= kp_days_in_month(year, change->month) ? 7 : 0;
    return (first + day) * KP_SECONDS_PER_DAY + change->seconds - rules->changes[1 - which].offset;
}

static int64_t yearly_offset(const kp_zone_rules *rules, int64_t time) {
    if (rules->changes[0].month == 0) {
        return rules->changes[1].offset;
    }
    const int64_t year = kp_date_of(kp_floor_divide(time, KP_SECONDS_PER_DAY)).year;
    const int64_t start = time_of(rules, 0, year);
    const int64_t end = time_of(rules, 1, year);
    const bool is_summer = start < end ? time >= start && time < end : time >= start || time < end;
    return rules->changes[!is_summer].offset;
}

int64_t kp_zone_rules_offset(const kp_zone_rules *rules, int64_t time) {
    const size_t passed = KP_BISECT(at, rules->count, big_endian(rules->times + 8 * at, 8) <= time);
    if (passed == rules->count) {
        return yearly_offset(rules, time);
    }
    const size_t kind = passed > 0 ? rules->kinds[passed - 1] : 0;
    return big_endian(rules->offsets + KIND_SIZE * kind, 4);
}

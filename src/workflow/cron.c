#include "workflow/cron.h"

#include "base/vector.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { MINUTE, HOUR, DAY, MONTH, WEEKDAY, FIELD_COUNT };

enum {
    MINUTES_A_DAY = 24 * 60,
    LONGEST_WAIT_DAYS = 41 * 366, /* for 29 February on one day of the week */
};

static const struct {
    const char *title;
    int least;
    int most;
    const char *names; /* of three letters, from `least` on */
} fields[FIELD_COUNT] = {
    {"minute", 0, 59, ""},
    {"hour", 0, 23, ""},
    {"day of the month", 1, 31, ""},
    {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {"day of the week", 0, 7, "sunmontuewedthufrisat"},
};

typedef struct schedule {
    uint64_t allowed[FIELD_COUNT];
    bool starts_with_star[FIELD_COUNT];
} schedule;

/* -1 when there is none. */
static int take_number(const char **at) {
    int number = -1;
    for (; isdigit((unsigned char)**at); ++*at) {
        number = KP_MIN(KP_MAX(number, 0) * 10 + (**at - '0'), 1000);
    }
    return number;
}

static int take_value(const char **at, int field) {
    for (const char *name = fields[field].names; *name != '\0'; name += 3) {
        if (strncasecmp(*at, name, 3) == 0) {
            *at += 3;
            return fields[field].least + (int)(name - fields[field].names) / 3;
        }
    }
    return take_number(at);
}

/* One of `*`, `5` and `1-5`, maybe with a step. */
static bool take_range(const char **at, int field, uint64_t *allowed) {
    int first = fields[field].least;
    int last = fields[field].most;
    if (**at == '*') {
        ++*at;
    } else {
        first = take_value(at, field);
        if (**at == '-') {
            ++*at;
            last = take_value(at, field);
            last = field == WEEKDAY && last == 0 && first > 0 ? 7 : last;
        } else if (**at != '/') {
            last = first;
        }
    }
    int step = 1;
    if (**at == '/') {
        ++*at;
        step = take_number(at);
    }
    if (first < fields[field].least || last > fields[field].most || first > last || step < 1 ||
        step > fields[field].most + 1) {
        return false;
    }
    for (int value = first; value <= last; value += step) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): 0 to 59 */
        *allowed |= UINT64_C(1) << (field == WEEKDAY ? value % 7 : value);
    }
    return true;
}

static kp_status parse(const char *cron, schedule *parsed, kp_error *error) {
    static const char blanks[] = " \t\r\n";
    const char *at = cron + strspn(cron, blanks);
    int field = 0;
    for (; field < FIELD_COUNT && *at != '\0' && *at != '@'; field++) {
        const char *start = at;
        const size_t size = strcspn(at, blanks);
        bool is_valid = take_range(&at, field, &parsed->allowed[field]);
        while (is_valid && *at == ',') {
            at++;
            is_valid = take_range(&at, field, &parsed->allowed[field]);
        }
        if (!is_valid || at != start + size) {
            return KP_FAIL(
                error, KP_ERROR_USAGE,
                "the cron '%.200s' has '%.*s' for its %s; write *, values from %d to %d, "
                "or lists, ranges and steps of them",
                cron, (int)size, start, fields[field].title, fields[field].least,
                fields[field].most);
        }
        parsed->starts_with_star[field] = *start == '*';
        at += strspn(at, blanks);
    }
    if (field < FIELD_COUNT || *at != '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the cron '%.200s' needs five fields: minute, hour, day of the month, month "
                       "and day of the week, as in \"0 6 * * *\"",
                       cron);
    }
    return KP_OK;
}

static bool allows(const schedule *parsed, int field, int64_t value) {
    return (parsed->allowed[field] >> value & 1) != 0;
}

/* As in system cron, when both kinds of day are given, either will do. */
static bool allows_day(const schedule *parsed, int64_t day) {
    const time_t midnight = (time_t)(day * MINUTES_A_DAY * 60);
    struct tm date = {0};
    (void)gmtime_r(&midnight, &date);
    const bool by_date = allows(parsed, DAY, date.tm_mday);
    const bool by_weekday = allows(parsed, WEEKDAY, date.tm_wday);
    const bool needs_both = parsed->starts_with_star[DAY] || parsed->starts_with_star[WEEKDAY];
    return allows(parsed, MONTH, date.tm_mon + 1) &&
           (needs_both ? by_date && by_weekday : by_date || by_weekday);
}

kp_status kp_cron_next(const char *cron, int64_t after, int64_t *next, kp_error *error) {
    schedule parsed = {0};
    KP_TRY(parse(cron, &parsed, error));
    const int64_t earliest = after / 60000 + 1;
    const int64_t today = earliest / MINUTES_A_DAY;
    for (int64_t day = today; day < today + LONGEST_WAIT_DAYS; day++) {
        if (!allows_day(&parsed, day)) {
            continue;
        }
        for (int64_t minute = day == today ? earliest % MINUTES_A_DAY : 0; minute < MINUTES_A_DAY;
             minute++) {
            if (allows(&parsed, HOUR, minute / 60) && allows(&parsed, MINUTE, minute % 60)) {
                *next = (day * MINUTES_A_DAY + minute) * 60000;
                return KP_OK;
            }
        }
    }
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "the cron '%.200s' never comes round, since its months have no such day; "
                   "choose a day that they have",
                   cron);
}

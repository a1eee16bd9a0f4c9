#include "value/legacy_calendar.h"

#include "base/vector.h"
#include "value/calendar.h"
#include "value/take.h"

enum {
    FIRST_GREGORIAN_DAY = -141427, /* 1582-10-15 */
    FIRST_ZONED_DAY = -25567,      /* 1900-01-01 */
    JULIAN_MARCH_OF_YEAR_0 = -719470,
    FOUR_YEAR_DAYS = 1461,
};

void kp_calendar_note(kp_calendar *calendar, kp_text key, kp_text value) {
    if (!kp_take_word(&key, "org.apache.spark.")) {
        return;
    }
    int64_t major = 0;
    int64_t minor = 0;
    kp_text version = value;
    const bool has_version = kp_is_word(key, "version") && kp_take_number(&version, 1, 4, &major) &&
                             kp_take_byte(&version, '.') && kp_take_number(&version, 1, 4, &minor);
    calendar->is_hybrid |= kp_is_word(key, "legacyDateTime") || (has_version && major < 3);
    calendar->is_hybrid_in_int96 |= kp_is_word(key, "legacyINT96") ||
                                    (has_version && (major < 3 || (major == 3 && minor == 0)));
    calendar->zone = kp_is_word(key, "timeZone") ? value : calendar->zone;
}

kp_status kp_calendar_open_zone(const kp_calendar *calendar, kp_zone *zone, kp_error *error) {
    if (calendar->zone.data != NULL && (calendar->is_hybrid || calendar->is_hybrid_in_int96) &&
        !kp_zone_open(calendar->zone, zone)) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "Spark wrote it in its legacy calendar and in a time zone that is unknown "
                       "here; install or update tzdata");
    }
    return KP_OK;
}

/* Years are counted from March. A leap day that the Gregorian year lacks becomes 1 March. */
int64_t kp_rebase_days(int64_t days) {
    if (days >= FIRST_GREGORIAN_DAY) {
        return days;
    }
    const int64_t since = days - JULIAN_MARCH_OF_YEAR_0;
    const int64_t year = kp_floor_divide(4 * since + 3, FOUR_YEAR_DAYS);
    return kp_days_of((kp_date){year, 3, 1}) + since - kp_floor_divide(year * FOUR_YEAR_DAYS, 4);
}

/* Without summer time, in a year that only the standing rules reach. */
static int64_t standard_offset(const kp_zone_rules *rules) {
    const int64_t winter =
        kp_zone_rules_offset(rules, kp_days_of((kp_date){2500, 1, 15}) * KP_SECONDS_PER_DAY);
    const int64_t summer =
        kp_zone_rules_offset(rules, kp_days_of((kp_date){2500, 7, 15}) * KP_SECONDS_PER_DAY);
    return KP_MIN(winter, summer);
}

int64_t kp_rebase_microseconds(int64_t microseconds, const kp_zone *zone) {
    if (microseconds >= FIRST_ZONED_DAY * KP_MICROS_PER_DAY || microseconds < INT64_MIN / 8 * 7) {
        return microseconds;
    }
    const int64_t then = zone->is_region ? standard_offset(&zone->rules) : zone->offset;
    kp_moment local = kp_moment_of(microseconds + then * KP_MICROS_PER_SECOND);
    local.days = kp_rebase_days(local.days);
    const int64_t moved = (int64_t)kp_micros_of(local);
    return moved - kp_zone_offset_of_local(zone, kp_floor_divide(moved, KP_MICROS_PER_SECOND)) *
                       KP_MICROS_PER_SECOND;
}

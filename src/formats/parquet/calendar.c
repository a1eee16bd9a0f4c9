#include "formats/parquet/calendar.h"

#include "base/vector.h"
#include "value/calendar.h"

enum {
    FIRST_GREGORIAN_DAY = -141427, /* 1582-10-15 */
    FIRST_ZONED_DAY = -25567,      /* 1900-01-01 */
    JULIAN_MARCH_OF_YEAR_0 = -719470,
    FOUR_YEAR_DAYS = 1461,
};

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

#include "value/calendar.h"

#include "base/vector.h"

/* Years are counted from March here, so that the leap day comes last. 400 of them repeat. */
enum { CYCLE_DAYS = 146097, CENTURY_DAYS = 36524, FOUR_YEAR_DAYS = 1461, DAYS_TO_1970 = 719468 };

const char *const kp_month_names[12] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};
const char *const kp_weekday_names[7] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                         "Friday", "Saturday", "Sunday"};

int64_t kp_days_in_month(int64_t year, int64_t month) {
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] +
           (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

bool kp_date_exists(kp_date date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= kp_days_in_month(date.year, date.month);
}

/* From March on, every five months have 153 days. */
static int64_t days_before(int64_t months_since_march) {
    return (153 * months_since_march + 2) / 5;
}

int64_t kp_days_of(kp_date date) {
    const bool is_early = date.month <= 2;
    const int64_t cycles = kp_floor_divide(date.year - is_early, 400);
    const uint32_t years = (uint32_t)(date.year - is_early - cycles * 400);
    return cycles * CYCLE_DAYS + (years * 365 + years / 4 - years / 100) +
           days_before(date.month + (is_early ? 9 : -3)) + date.day - 1 - DAYS_TO_1970;
}

kp_date kp_date_of(int64_t days) {
    const int64_t cycles = kp_floor_divide(days + DAYS_TO_1970, CYCLE_DAYS);
    int64_t rest = days + DAYS_TO_1970 - cycles * CYCLE_DAYS;
    const int64_t centuries = KP_MIN(rest / CENTURY_DAYS, 3);
    rest -= centuries * CENTURY_DAYS;
    const int64_t fours = rest / FOUR_YEAR_DAYS;
    rest -= fours * FOUR_YEAR_DAYS;
    const int64_t years = KP_MIN(rest / 365, 3);
    rest -= years * 365;
    const int64_t months = (5 * rest + 2) / 153;
    const bool is_early = months >= 10;
    return (kp_date){cycles * 400 + centuries * 100 + fours * 4 + years + is_early,
                     months + (is_early ? -9 : 3), rest - days_before(months) + 1};
}

int64_t kp_day_of_year(int64_t days) {
    return days - kp_days_of((kp_date){kp_date_of(days).year, 1, 1}) + 1;
}

int64_t kp_add_months(int64_t days, int64_t months) {
    kp_date date = kp_date_of(days);
    months += date.month - 1;
    date.year += kp_floor_divide(months, 12);
    date.month = kp_floor_remainder(months, 12) + 1;
    const int64_t last = kp_days_in_month(date.year, date.month);
    date.day = KP_MIN(date.day, last);
    return kp_days_of(date);
}

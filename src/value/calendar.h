/* The Gregorian calendar, extended to all years, with a year 0. Days count from 1970-01-01. */
#ifndef KP_VALUE_CALENDAR_H
#define KP_VALUE_CALENDAR_H

#include "value/value.h"

#define KP_SECONDS_PER_DAY INT64_C(86400)
#define KP_NANOS_PER_MICRO 1000
#define KP_MICROS_PER_SECOND INT64_C(1000000)
#define KP_MICROS_PER_MINUTE (60 * KP_MICROS_PER_SECOND)
#define KP_MICROS_PER_HOUR (60 * KP_MICROS_PER_MINUTE)
#define KP_MICROS_PER_DAY (24 * KP_MICROS_PER_HOUR)

typedef struct kp_date {
    int64_t year;
    int64_t month; /* from 1, as is the day */
    int64_t day;
} kp_date;

/* What a clock on the wall shows. It reaches a little further than a timestamp does. */
typedef struct kp_moment {
    int64_t days;
    int64_t micros; /* since midnight */
} kp_moment;

/* In English; the first three letters are the short form. The week starts with Monday. */
extern const char *const kp_month_names[12];
extern const char *const kp_weekday_names[7];

/* For a positive divisor. */
static inline int64_t kp_floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

static inline int64_t kp_floor_remainder(int64_t value, int64_t divisor) {
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

static inline kp_moment kp_moment_of(int64_t timestamp) {
    return (kp_moment){kp_floor_divide(timestamp, KP_MICROS_PER_DAY),
                       kp_floor_remainder(timestamp, KP_MICROS_PER_DAY)};
}

/* It may be beyond the range of a timestamp. */
static inline kp_int128 kp_micros_of(kp_moment moment) {
    return (kp_int128)moment.days * KP_MICROS_PER_DAY + moment.micros;
}

/* 0 for Monday. */
static inline int64_t kp_weekday(int64_t days) {
    return kp_floor_remainder(days + 3, 7);
}

int64_t kp_days_in_month(int64_t year, int64_t month);
bool kp_date_exists(kp_date date);
int64_t kp_days_of(kp_date date);
kp_date kp_date_of(int64_t days);

/* From 1. */
int64_t kp_day_of_year(int64_t days);

/* A day that the new month lacks becomes its last. */
int64_t kp_add_months(int64_t days, int64_t months);

#endif

/* Spark's legacy calendar: Julian until 1582, with today's offsets from UTC before 1900. A value
 * that was written in it is moved to the one with the same date and time of day, as Spark's reader
 * moves it. Otherwise one date would have two numbers in a table that both calendars wrote to. */
#ifndef KP_FORMATS_PARQUET_CALENDAR_H
#define KP_FORMATS_PARQUET_CALENDAR_H

#include "value/zone.h"

/* As a footer marks it. */
typedef struct kp_calendar {
    bool is_hybrid; /* for dates, and timestamps of 64 bits */
    bool is_hybrid_in_int96;
    kp_text zone; /* the writer's; no `data` for UTC */
} kp_calendar;

int64_t kp_rebase_days(int64_t days);
int64_t kp_rebase_microseconds(int64_t microseconds, const kp_zone *zone);

#endif

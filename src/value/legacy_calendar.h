/* Spark's legacy calendar: Julian until 1582, with today's offsets from UTC before 1900. A value
 * that was written in it is moved to the one with the same date and time of day, as Spark's reader
 * moves it. Otherwise one date would have two numbers in a table that both calendars wrote to. */
#ifndef KP_VALUE_LEGACY_CALENDAR_H
#define KP_VALUE_LEGACY_CALENDAR_H

#include "base/error.h"
#include "value/zone.h"

/* As a file's metadata marks it. */
typedef struct kp_calendar {
    bool is_hybrid; /* for dates, and timestamps of 64 bits */
    bool is_hybrid_in_int96;
    kp_text zone; /* the writer's; no `data` for UTC */
} kp_calendar;

/* Takes in one entry of a file's metadata. The zone may come to point into `value`. */
void kp_calendar_note(kp_calendar *calendar, kp_text key, kp_text value);

/* Opens the writer's zone, if values need it. The message doesn't name the file. */
KP_MUST_CHECK kp_status kp_calendar_open_zone(const kp_calendar *calendar, kp_zone *zone,
                                              kp_error *error);

int64_t kp_rebase_days(int64_t days);
int64_t kp_rebase_microseconds(int64_t microseconds, const kp_zone *zone);

#endif

/* Dates and timestamps as Spark's CAST reads and writes them, in UTC. */
#ifndef KP_VALUE_DATETIME_TEXT_H
#define KP_VALUE_DATETIME_TEXT_H

#include "base/buffer.h"

#include <stdint.h>

/* yyyy, yyyy-m or yyyy-m-d. After a whole date, whatever follows a space or a T is ignored. */
bool kp_parse_date(kp_text text, int64_t *days);

/* A date, then optionally a time and a zone. A time alone, which Spark puts on the current date, is
 * not taken. */
bool kp_parse_timestamp(kp_text text, int64_t *microseconds);

typedef enum kp_reading {
    KP_READ,
    KP_MALFORMED,
    KP_TIME_ALONE,
    KP_ZONE_IN_DOUBT, /* see kp_zone_shift */
} kp_reading;

/* Likewise, and tells why not. A timestamp_ntz has its zone checked but not applied. */
kp_reading kp_read_timestamp(kp_text text, bool applies_zone, int64_t *microseconds);

/* What those cut off a timestamp that they have read: 0 to 999. */
int kp_nanoseconds_in(kp_text text);

void kp_date_add_text(kp_buffer *out, int64_t days);

/* With no more digits of a second than it needs. */
void kp_timestamp_add_text(kp_buffer *out, int64_t microseconds, int nanoseconds);

/* Adds a point and the digits up to the last that is not zero; nothing for 0. */
void kp_fraction_add_text(kp_buffer *out, int64_t billionths);

#endif

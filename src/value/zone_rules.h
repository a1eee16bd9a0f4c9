/* A region's offsets from UTC, from the system's zone database (RFC 9636). The C library can only
 * use it for one zone at a time, and ICU's own copy misses years of changes. */
#ifndef KP_VALUE_ZONE_RULES_H
#define KP_VALUE_ZONE_RULES_H

#include "base/buffer.h"

#include <stdint.h>

/* A yearly change, on a weekday of a month's week; 5 is the last week, and 0 is Sunday. */
typedef struct kp_zone_change {
    int64_t month;
    int64_t week;
    int64_t weekday;
    int64_t seconds; /* on the clock before the change */
    int64_t offset;  /* after it */
} kp_zone_change;

typedef struct kp_zone_rules {
    kp_buffer file;
    const uint8_t *times; /* of the listed changes; the others follow the last of them */
    const uint8_t *kinds;
    const uint8_t *offsets;
    size_t count;
    kp_zone_change changes[2]; /* to summer time and back; no months if there is none */
} kp_zone_rules;

/* False when there is no such region. Either way, the caller frees `file`. */
bool kp_zone_rules_load(kp_text region, kp_zone_rules *rules);

/* In seconds east of UTC, at so many seconds since 1970. */
int64_t kp_zone_rules_offset(const kp_zone_rules *rules, int64_t time);

#endif

/* Time zones by the ids that Spark takes from Java. */
#ifndef KP_VALUE_ZONE_H
#define KP_VALUE_ZONE_H

#include "value/value.h"
#include "value/zone_rules.h"

enum { KP_LONGEST_ZONE_ID = 40, KP_MOST_OFFSET_SECONDS = 18 * 3600 };

/* A zeroed zone is UTC. */
typedef struct kp_zone {
    int64_t offset; /* in seconds east of UTC, unless it is a region */
    bool is_region;
    kp_zone_rules rules;
} kp_zone;

/* Takes an id such as Europe/Paris, PST, Z, +01:00 or GMT-8. False when it is none. */
bool kp_zone_open(kp_text id, kp_zone *zone);
void kp_zone_close(kp_zone *zone);

/* In seconds east of UTC, when the clock on the wall shows so many seconds since 1970. */
int64_t kp_zone_offset_of_local(const kp_zone *zone, int64_t seconds);

typedef enum kp_zone_way { KP_TO_LOCAL, KP_TO_UTC } kp_zone_way;

/* Moves a time in microseconds. A local time that was skipped or came twice takes the offset
 * from before the change. False when the rules here for that time may not be Spark's. */
bool kp_zone_shift(const kp_zone *zone, kp_zone_way way, kp_int128 *time);

#endif

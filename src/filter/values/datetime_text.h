/* Dates and timestamps as Spark's CAST reads and writes them, in UTC. */
#ifndef KP_FILTER_VALUES_DATETIME_TEXT_H
#define KP_FILTER_VALUES_DATETIME_TEXT_H

#include "base/buffer.h"

#include <stdint.h>

/* yyyy, yyyy-m or yyyy-m-d. After a whole date, whatever follows a space or a T is ignored. */
bool kp_parse_date(kp_text text, int64_t *days);

/* A date, then optionally a time and a zone. A time alone, which Spark puts on the current date, is
 * not taken. */
bool kp_parse_timestamp(kp_text text, int64_t *microseconds);

#endif

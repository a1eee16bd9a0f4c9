/* Intervals as Spark reads and writes them. */
#ifndef KP_EXPR_VALUES_INTERVAL_TEXT_H
#define KP_EXPR_VALUES_INTERVAL_TEXT_H

#include "value/value.h"

/* Reads "day" or "day to second", in any case. */
bool kp_read_interval_type(kp_text text, kp_type *type);

/* As a cast: just the fields of `type`, as in "1 02:03", or a whole literal of that type. */
bool kp_parse_interval(kp_text text, const kp_type *type, int64_t *value);

/* Reads amounts and units, as in "1 day -2 hours". Gives NULL, or else what is wrong. */
const char *kp_parse_interval_units(kp_text text, kp_type *type, int64_t *value);

void kp_interval_add_text(kp_buffer *out, const kp_type *type, int64_t value, int nanoseconds);

#endif

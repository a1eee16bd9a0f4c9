/* Values as bytes that can be read back, and that sort as Spark sorts the values. */
#ifndef KP_VALUE_PACKED_H
#define KP_VALUE_PACKED_H

#include "base/arena.h"
#include "value/value.h"

/* -0.0 comes before 0.0, unless `as_key` makes the two the same. */
void kp_pack(kp_buffer *out, const kp_type *type, const kp_value *value, bool as_key);

/* Reads what kp_pack wrote, and moves `at` past it. False when out of memory. */
KP_MUST_CHECK bool kp_unpack(const char **at, const kp_type *type, kp_arena *arena,
                             kp_value *value);

#endif

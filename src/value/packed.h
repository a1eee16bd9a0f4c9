/* Values as bytes that can be read back, and that sort as Spark sorts the values. */
#ifndef KP_VALUE_PACKED_H
#define KP_VALUE_PACKED_H

#include "base/arena.h"
#include "value/value.h"

typedef enum kp_packing {
    KP_PACK_KEY,    /* with one zero and one NaN */
    KP_PACK_SORTED, /* -0.0 comes before 0.0 */
    KP_PACK_EXACT,  /* a NaN keeps its bits too, and so may sort first */
} kp_packing;

void kp_pack(kp_buffer *out, const kp_type *type, const kp_value *value, kp_packing packing);

/* Reads what kp_pack wrote, and moves `at` past it. False when out of memory. */
KP_MUST_CHECK bool kp_unpack(const char **at, const kp_type *type, kp_arena *arena,
                             kp_value *value);

#endif

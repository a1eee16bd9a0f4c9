/* The type that Spark infers for a member of JSON records, and the member's values in that type.
 * Integers are bigint, or decimal when too large; other numbers are double. Values that have no
 * type in common are strings, as they are written. A null or an empty string fits any type. */
#ifndef KP_FORMATS_JSON_TYPES_H
#define KP_FORMATS_JSON_TYPES_H

#include "base/arena.h"
#include "base/vector.h"
#include "value/value.h"

/* What the values seen so far have in common. A zeroed shape has seen none. An object with too many
 * names, or a value that lies too deep, is opaque. */
typedef struct kp_json_shape {
    bool is_known;
    kp_type_kind kind;
    int digits; /* of the longest integer, for a decimal */
    kp_text name;
    KP_VECTOR(struct kp_json_shape) members; /* an array's element, or by name */
} kp_json_shape;

/* Widens the shape to hold a value, or another shape. Names are kept in `arena`. False when out of
 * memory. */
KP_MUST_CHECK bool kp_json_shape_add(kp_json_shape *shape, kp_text value, kp_arena *arena);
KP_MUST_CHECK bool kp_json_shape_merge(kp_json_shape *shape, const kp_json_shape *other,
                                       kp_arena *arena);

KP_MUST_CHECK bool kp_json_shape_type(const kp_json_shape *shape, kp_arena *arena, kp_type *type);

void kp_json_shape_free(kp_json_shape *shape);

KP_MUST_CHECK kp_status kp_json_read_value(const kp_type *type, kp_text text, kp_arena *arena,
                                           kp_value *value, kp_error *error);

#endif

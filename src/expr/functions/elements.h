/* What the functions of arrays and maps share. */
#ifndef KP_EXPR_FUNCTIONS_ELEMENTS_H
#define KP_EXPR_FUNCTIONS_ELEMENTS_H

#include "expr/coerce.h"
#include "expr/function.h"
#include "expr/values/order.h"

/* Of an array, or the key of a map. */
static inline const kp_type *kp_element_type(const kp_expr *collection) {
    return &collection->type.members[0];
}

/* Converts a call's first argument, an array or a map, and its second, so that the second is of the
 * type of the first's elements or keys. */
KP_MUST_CHECK kp_status kp_match_element(kp_resolver *resolver, kp_expr *call);

/* Makes the first argument an array whose elements can be put in order. */
KP_MUST_CHECK kp_status kp_expect_ordered_elements(kp_resolver *resolver, kp_expr *call);

/* The place of the first of every `stride` items that equals `wanted`, or else their count. */
size_t kp_find_item(const kp_type *type, const kp_value *collection, size_t stride,
                    const kp_value *wanted);

/* For each of the values, the place of the first that equals it. NULL when out of memory. */
size_t *kp_first_places(kp_arena *arena, const kp_type *type, const kp_value *values, size_t count,
                        size_t stride);

bool kp_has_null_item(const kp_value *collection);

#endif

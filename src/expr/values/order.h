/* Spark's order of values: NULL first, NaN last, 0.0 equal to -0.0, and text by its bytes. */
#ifndef KP_EXPR_VALUES_ORDER_H
#define KP_EXPR_VALUES_ORDER_H

#include "value/value.h"

/* Maps have no order, and can't be compared for equality either. Collations are not built. */
static inline bool kp_type_has_order(kp_type type) {
    return !kp_type_holds(type, KP_TYPE_MAP) && !kp_type_holds(type, KP_TYPE_OPAQUE) &&
           !kp_type_any(type, kp_is_collated);
}

/* Negative, zero or positive. */
int kp_value_order(const kp_type *type, const kp_value *a, const kp_value *b);

void kp_values_sort(const kp_type *type, kp_value *values, size_t count);

#endif

#include "expr/values/order.h"

#include "base/vector.h"

#include <math.h>

static int order_items(const kp_type *type, const kp_value *a, const kp_value *b) {
    for (size_t index = 0; index < a->count && index < b->count; index++) {
        const kp_type *member = &type->members[index % type->member_count];
        const int order = kp_value_order(member, &a->items[index], &b->items[index]);
        if (order != 0) {
            return order;
        }
    }
    return KP_ORDER(a->count, b->count);
}

int kp_value_order(const kp_type *type, const kp_value *a, const kp_value *b) {
    if (a->is_null || b->is_null) {
        return b->is_null - a->is_null;
    }
    switch (type->kind) {
    case KP_TYPE_STRING:
    case KP_TYPE_CELL:
    case KP_TYPE_BINARY:
        return kp_text_order(&a->text, &b->text);
    case KP_TYPE_FLOAT:
    case KP_TYPE_DOUBLE:
        return isunordered(a->real, b->real) ? !isnan(b->real) - !isnan(a->real)
                                             : KP_ORDER(a->real, b->real);
    case KP_TYPE_DECIMAL:
        return KP_ORDER(a->decimal, b->decimal);
    case KP_TYPE_ARRAY:
    case KP_TYPE_MAP:
    case KP_TYPE_STRUCT:
        return order_items(type, a, b);
    default:
        return kp_counts_nanoseconds(*type) ? KP_ORDER(a->decimal, b->decimal)
                                            : KP_ORDER(a->integer, b->integer);
    }
}

static int order_for_sort(const void *a, const void *b, void *type) {
    return kp_value_order(type, a, b);
}

void kp_values_sort(const kp_type *type, kp_value *values, size_t count) {
    qsort_r(values, count, sizeof *values, order_for_sort, (void *)type);
}

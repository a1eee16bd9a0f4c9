#include "expr/functions/elements.h"

#include <stdlib.h>

static kp_status convert_elements(kp_resolver *resolver, kp_expr **collection, kp_type element) {
    kp_type type = (*collection)->type;
    kp_type *members = KP_NEW(resolver->arena, kp_type, type.member_count);
    KP_TRY_ALLOC(members, resolver->error);
    memcpy(members, type.members, type.member_count * sizeof *members);
    members[0] = element;
    type.members = members;
    return kp_convert(resolver, collection, type);
}

kp_status kp_match_element(kp_resolver *resolver, kp_expr *call) {
    const kp_type types[] = {*kp_element_type(call->args[0]), call->args[1]->type};
    kp_type common;
    KP_TRY(kp_common_type(resolver, call, KP_TO_MATCH, types, KP_COUNT(types), &common));
    KP_TRY(convert_elements(resolver, &call->args[0], common));
    return kp_convert(resolver, &call->args[1], common);
}

kp_status kp_expect_ordered_elements(kp_resolver *resolver, kp_expr *call) {
    kp_type element;
    KP_TRY(kp_common_type(resolver, call, KP_TO_SORT, kp_element_type(call->args[0]), 1, &element));
    return convert_elements(resolver, &call->args[0], element);
}

size_t kp_find_item(const kp_type *type, const kp_value *collection, size_t stride,
                    const kp_value *wanted) {
    size_t place = 0;
    while (place < collection->count &&
           kp_value_order(type, &collection->items[place], wanted) != 0) {
        place += stride;
    }
    return place;
}

typedef struct listing {
    const kp_type *type;
    const kp_value *values;
    size_t stride;
} listing;

static int value_order(const listing *list, size_t a, size_t b) {
    return kp_value_order(list->type, &list->values[a * list->stride],
                          &list->values[b * list->stride]);
}

static int place_order(const void *left, const void *right, void *list) {
    const size_t a = *(const size_t *)left;
    const size_t b = *(const size_t *)right;
    const int order = value_order(list, a, b);
    return order != 0 ? order : KP_ORDER(a, b);
}

size_t *kp_first_places(kp_arena *arena, const kp_type *type, const kp_value *values, size_t count,
                        size_t stride) {
    size_t *firsts = KP_NEW(arena, size_t, 2 * count);
    if (firsts == NULL) {
        return NULL;
    }
    size_t *sorted = firsts + count;
    for (size_t index = 0; index < count; index++) {
        sorted[index] = index;
    }
    listing list = {type, values, stride};
    qsort_r(sorted, count, sizeof *sorted, place_order, &list);
    for (size_t rank = 0; rank < count; rank++) {
        const bool repeats = rank > 0 && value_order(&list, sorted[rank - 1], sorted[rank]) == 0;
        firsts[sorted[rank]] = repeats ? firsts[sorted[rank - 1]] : sorted[rank];
    }
    return firsts;
}

bool kp_has_null_item(const kp_value *collection) {
    for (size_t index = 0; index < collection->count; index++) {
        if (collection->items[index].is_null) {
            return true;
        }
    }
    return false;
}

/* Arrays as sets. NULL is an element like any other, and elements keep their order. */
#include "expr/functions/elements.h"
#include "expr/functions/families.h"

/* The elements of one array and then another's, each with the place of the first that equals it. */
typedef struct joined {
    kp_value *items;
    size_t count;
    size_t *firsts;
} joined;

static kp_status join(kp_evaluation *run, const kp_expr *call, kp_value first, kp_value second,
                      joined *both) {
    kp_value whole;
    both->count = first.count + second.count;
    KP_TRY(kp_new_items(run, call, both->count, &whole, &both->items));
    for (size_t index = 0; index < both->count; index++) {
        both->items[index] =
            index < first.count ? first.items[index] : second.items[index - first.count];
    }
    both->firsts =
        kp_first_places(&run->arena, kp_element_type(call->args[0]), both->items, both->count, 1);
    KP_TRY_ALLOC(both->firsts, run->error);
    return KP_OK;
}

static void keep_firsts(const joined *both, size_t start, kp_value *result) {
    *result = (kp_value){.items = both->items};
    for (size_t index = start; index < both->count; index++) {
        if (both->firsts[index] == index) {
            both->items[result->count++] = both->items[index];
        }
    }
}

static kp_status unite(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    joined both;
    KP_TRY(join(run, call, args[0], call->count > 1 ? args[1] : (kp_value){0}, &both));
    keep_firsts(&both, 0, result);
    return KP_OK;
}

static kp_status except(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    joined both;
    KP_TRY(join(run, call, args[1], args[0], &both));
    keep_firsts(&both, args[1].count, result);
    return KP_OK;
}

static kp_status intersect(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    kp_value pair[] = {args[0], KP_NULL_VALUE};
    KP_TRY(except(run, call, args, &pair[1]));
    return except(run, call, pair, result);
}

static kp_status overlap(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    kp_value shared;
    KP_TRY(intersect(run, call, args, &shared));
    result->integer = shared.count > kp_has_null_item(&shared);
    result->is_null = result->integer == 0 && args[0].count > 0 && args[1].count > 0 &&
                      (kp_has_null_item(&args[0]) || kp_has_null_item(&args[1]));
    return KP_OK;
}

static kp_status bind(kp_resolver *resolver, kp_expr *call) {
    kp_type common;
    KP_TRY(kp_unify(resolver, call, KP_TO_MATCH, call->args, call->count, &common));
    call->type = call->body == overlap ? KP_TYPE(BOOLEAN) : common;
    return KP_OK;
}

static const kp_function functions[] = {
    {"array_distinct", "array array -> first", "The array without its repeats.",
     "array_distinct(array(2, 1, 2)) = array(2, 1)", unite, bind, 0},
    {"array_union", "array a, array b -> first", "The elements of either, each once.",
     "array_union(array(1, 2), array(2, 3)) = array(1, 2, 3)", unite, bind, 0},
    {"array_intersect", "array a, array b -> first", "The elements of both, each once.",
     "array_intersect(array(1, 2), array(2, 3)) = array(2)", intersect, bind, 0},
    {"array_except", "array a, array b -> first", "The elements of `a` that `b` lacks, each once.",
     "array_except(array(1, 2), array(2, 3)) = array(1)", except, bind, 0},
    {"arrays_overlap", "array a, array b -> boolean",
     "Whether they share an element; NULL when that depends on a NULL one.",
     "arrays_overlap(array(1, 2), array(2, 3))", overlap, bind, 0},
};

const kp_family kp_array_sets_family = KP_FAMILY("Arrays, maps and structs", functions);

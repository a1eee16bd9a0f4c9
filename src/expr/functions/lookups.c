/* Looking into arrays and maps. */
#include "expr/functions/elements.h"
#include "expr/functions/families.h"
#include "expr/lookup.h"

static kp_status element_at(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    const int64_t count = (int64_t)args[0].count;
    const int64_t index = args[1].integer;
    const bool counts_from_1 = kp_ends_with(call->name, "element_at");
    if (counts_from_1 && index == 0) {
        return KP_RAISE(run, call, "element_at counts from 1; write 1 for the first element");
    }
    const int64_t place = !counts_from_1 ? index : index < 0 ? count + index : index - 1;
    const bool is_within = place >= 0 && place < count;
    *result = is_within ? args[0].items[place] : KP_NULL_VALUE;
    if (is_within || kp_expr_calls(call, "get") || kp_expr_calls(call, "try_element_at")) {
        return KP_OK;
    }
    return KP_RAISE(run, call, "an array of %d elements has no index %d; use %s to get NULL",
                    (int)count, (int)index, counts_from_1 ? "try_element_at" : "get(array, index)");
}

static kp_status value_of_key(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    (void)run;
    const size_t place = kp_find_item(kp_element_type(call->args[0]), &args[0], 2, &args[1]);
    *result = place < args[0].count ? args[0].items[place + 1] : KP_NULL_VALUE;
    return KP_OK;
}

static kp_status rewrite_as_field(kp_resolver *resolver, kp_expr *call) {
    const char *name = kp_arena_text(resolver->arena, call->args[1]->value.text);
    KP_TRY_ALLOC(name, resolver->error);
    *call = (kp_expr){
        .kind = KP_EXPR_FIELD, .span = call->span, .name = name, .args = call->args, .count = 1};
    return kp_look_up_field(resolver, call);
}

static kp_status bind_element(kp_resolver *resolver, kp_expr *call) {
    const kp_type whole = call->args[0]->type;
    const kp_expr *index = call->args[1];
    const bool is_subscript = kp_expr_calls(call, "[]");
    const kp_type inner = whole.kind == KP_TYPE_ARRAY ? whole.members[0] : whole;
    if (is_subscript && inner.kind == KP_TYPE_STRUCT && kp_expr_is_constant(index) &&
        index->type.kind == KP_TYPE_STRING) {
        return rewrite_as_field(resolver, call);
    }
    if (whole.kind == KP_TYPE_MAP) {
        call->type = whole.members[1];
        call->body = value_of_key;
        return is_subscript && !kp_type_holds(whole.members[0], KP_TYPE_CELL)
                   ? kp_expect(resolver, call, &call->args[1], whole.members[0])
                   : kp_match_element(resolver, call);
    }
    if (whole.kind != KP_TYPE_ARRAY) {
        return kp_reject_argument(resolver, call, call->args[0], "an array or a map");
    }
    call->type = inner;
    if (kp_is_integral(index->type) && (is_subscript || index->type.kind != KP_TYPE_BIGINT)) {
        return KP_OK;
    }
    return kp_expect_exactly(resolver, call, &call->args[1], KP_TYPE(INT));
}

static kp_status size(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    (void)run;
    result->integer = (int64_t)(args[0].count / call->args[0]->type.member_count);
    return KP_OK;
}

static kp_status bind_size(kp_resolver *resolver, kp_expr *call) {
    const kp_type_kind kind = call->args[0]->type.kind;
    return kind == KP_TYPE_ARRAY || kind == KP_TYPE_MAP || kind == KP_TYPE_NULL
               ? KP_OK
               : kp_reject_argument(resolver, call, call->args[0], "an array or a map");
}

static kp_status search(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)run;
    const size_t stride = call->args[0]->type.member_count;
    const size_t place = kp_find_item(kp_element_type(call->args[0]), &args[0], stride, &args[1]);
    const bool is_found = place < args[0].count;
    if (call->type.kind == KP_TYPE_BOOLEAN) {
        result->integer = is_found;
        result->is_null = !is_found && stride == 1 && kp_has_null_item(&args[0]);
    } else {
        result->integer = is_found ? (int64_t)place + 1 : 0;
    }
    return KP_OK;
}

static kp_status bind_search(kp_resolver *resolver, kp_expr *call) {
    return call->args[1]->type.kind == KP_TYPE_NULL
               ? KP_REJECT(resolver, call->args[1],
                           "NULL equals nothing; write exists(array, x -> x IS NULL)")
               : kp_match_element(resolver, call);
}

static kp_status extreme(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    (void)run;
    const int sign = kp_expr_calls(call, "array_max") ? 1 : -1;
    *result = KP_NULL_VALUE;
    for (const kp_value *item = args[0].items; item < args[0].items + args[0].count; item++) {
        if (!item->is_null &&
            (result->is_null || KP_ORDER(kp_value_order(&call->type, item, result), 0) == sign)) {
            *result = *item;
        }
    }
    return KP_OK;
}

static kp_status bind_extreme(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_expect_ordered_elements(resolver, call));
    call->type = *kp_element_type(call->args[0]);
    return KP_OK;
}

static kp_status map_side(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const size_t side = kp_expr_calls(call, "map_values");
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, args[0].count / 2, result, &items));
    for (size_t entry = 0; entry < result->count; entry++) {
        items[entry] = args[0].items[2 * entry + side];
    }
    return KP_OK;
}

static kp_status bind_map_side(kp_resolver *resolver, kp_expr *call) {
    const size_t side = kp_expr_calls(call, "map_values");
    return kp_make_array_type(resolver, call->args[0]->type.members[side], &call->type);
}

static const kp_function functions[] = {
    {"[]", "any whole, any index -> element", "An element, counted from 0, or a key's value.",
     "array(1, 2)[1] = 2", element_at, bind_element, KP_OPERATOR},
    {"element_at", "any whole, any index -> element",
     "An array's element, counted from 1 or back from -1, or a map's value.",
     "element_at(array(1, 2), -1) = 2", element_at, bind_element, 0},
    {"try_element_at", "any whole, any index -> element",
     "Likewise, and NULL beyond the array's end.", "try_element_at(array(1, 2), 3) IS NULL",
     element_at, bind_element, 0},
    {"get", "array array, int index -> element",
     "The element, counted from 0, or NULL beyond the array's end.", "get(array(1, 2), 2) IS NULL",
     element_at, bind_element, 0},
    {"size cardinality", "any whole -> int", "The number of elements or keys; NULL for NULL.",
     "size(array(1, NULL)) = 2", size, bind_size, 0},
    {"array_size", "array array -> int", "The number of elements.", "array_size(array()) = 0",
     .body = size},
    {"array_contains", "array array, any value -> boolean",
     "Whether an element equals the value; NULL when none does but one is NULL.",
     "array_contains(array(1, 2), 2)", search, bind_search, 0},
    {"array_position", "array array, any value -> bigint",
     "The place of the first element that equals the value, from 1, or else 0.",
     "array_position(array(5, 7), 7) = 2", search, bind_search, 0},
    {"array_min", "array array -> element", "The least element that is not NULL.",
     "array_min(array(2, NULL, 1)) = 1", extreme, bind_extreme, 0},
    {"array_max", "array array -> element", "The greatest element that is not NULL.",
     "array_max(array(2, NULL, 1)) = 2", extreme, bind_extreme, 0},
    {"map_contains_key", "map map, any key -> boolean", "Whether the map has the key.",
     "map_contains_key(map('a', 1), 'a')", search, bind_search, 0},
    {"map_keys", "map map -> an array", "The keys.", "map_keys(map('a', 1)) = array('a')", map_side,
     bind_map_side, 0},
    {"map_values", "map map -> an array", "The values.", "map_values(map('a', 1)) = array(1)",
     map_side, bind_map_side, 0},
};

const kp_family kp_lookups_family = KP_FAMILY("Arrays, maps and structs", functions);

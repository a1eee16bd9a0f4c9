/* Functions that apply a lambda to each element. */
#include "expr/functions/elements.h"
#include "expr/functions/families.h"

/* The lambda gets an element and its index, or a key and its value. */
static kp_status apply_to_entry(kp_evaluation *run, const kp_expr *call, const kp_value *whole,
                                size_t place, kp_value *result) {
    const bool is_map = call->args[0]->type.kind == KP_TYPE_MAP;
    const kp_value values[] = {whole->items[place], is_map ? whole->items[place + 1]
                                                           : (kp_value){.integer = (int64_t)place}};
    return kp_apply(run, call->args[1], values, result);
}

static kp_status resolve_for_entries(kp_resolver *resolver, kp_expr *call, size_t most) {
    const kp_type whole = call->args[0]->type;
    const bool is_map = whole.kind == KP_TYPE_MAP;
    const kp_type types[] = {whole.members[0], is_map ? whole.members[1] : KP_TYPE(INT)};
    return kp_resolve_lambda(resolver, call->args[1], types, is_map ? 2 : 1, most);
}

static kp_status convert_body(kp_resolver *resolver, kp_expr *lambda, kp_type type) {
    lambda->type = type;
    return kp_convert(resolver, &lambda->args[lambda->count - 1], type);
}

static kp_status bind_test(kp_resolver *resolver, kp_expr *call) {
    kp_expr *lambda = call->args[1];
    KP_TRY(resolve_for_entries(resolver, call, call->type.kind == KP_TYPE_BOOLEAN ? 1 : 2));
    const kp_type_kind kind = lambda->type.kind;
    return kind == KP_TYPE_BOOLEAN || kind == KP_TYPE_NULL || kind == KP_TYPE_CELL
               ? convert_body(resolver, lambda, KP_TYPE(BOOLEAN))
               : kp_reject_argument(resolver, call, lambda, "a condition");
}

static kp_status quantify(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const bool deciding = kp_expr_calls(call, "exists");
    result->integer = !deciding;
    for (size_t place = 0; place < args[0].count; place++) {
        kp_value truth;
        KP_TRY(apply_to_entry(run, call, &args[0], place, &truth));
        if (!truth.is_null && truth.integer == deciding) {
            *result = truth;
            break;
        }
        result->is_null |= truth.is_null;
    }
    return KP_OK;
}

static kp_status keep_some(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    const size_t stride = call->type.member_count;
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, args[0].count, result, &items));
    result->count = 0;
    for (size_t place = 0; place < args[0].count; place += stride) {
        kp_value truth;
        KP_TRY(apply_to_entry(run, call, &args[0], place, &truth));
        if (!truth.is_null && truth.integer != 0) {
            memcpy(&items[result->count], &args[0].items[place], stride * sizeof *items);
            result->count += stride;
        }
    }
    return KP_OK;
}

static kp_status transform(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, args[0].count, result, &items));
    for (size_t place = 0; place < args[0].count; place++) {
        KP_TRY(apply_to_entry(run, call, &args[0], place, &items[place]));
    }
    return KP_OK;
}

static kp_status bind_transform(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(resolve_for_entries(resolver, call, 2));
    return kp_make_array_type(resolver, call->args[1]->type, &call->type);
}

static kp_status zip_with(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, KP_MAX(args[0].count, args[1].count), result, &items));
    for (size_t place = 0; place < result->count; place++) {
        const kp_value pair[] = {place < args[0].count ? args[0].items[place] : KP_NULL_VALUE,
                                 place < args[1].count ? args[1].items[place] : KP_NULL_VALUE};
        KP_TRY(kp_apply(run, call->args[2], pair, &items[place]));
    }
    return KP_OK;
}

static kp_status bind_zip_with(kp_resolver *resolver, kp_expr *call) {
    const kp_type types[] = {*kp_element_type(call->args[0]), *kp_element_type(call->args[1])};
    KP_TRY(kp_resolve_lambda(resolver, call->args[2], types, 2, 2));
    return kp_make_array_type(resolver, call->args[2]->type, &call->type);
}

static kp_status reduce(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    *result = args[0].is_null ? KP_NULL_VALUE : args[1];
    for (size_t place = 0; !args[0].is_null && place < args[0].count; place++) {
        const kp_value pair[] = {*result, args[0].items[place]};
        KP_TRY(kp_apply(run, call->args[2], pair, result));
    }
    const kp_value total = *result;
    return call->count > 3 && !args[0].is_null ? kp_apply(run, call->args[3], &total, result)
                                               : KP_OK;
}

static kp_status bind_reduce(kp_resolver *resolver, kp_expr *call) {
    const kp_type types[] = {call->args[1]->type, *kp_element_type(call->args[0])};
    kp_expr *merge = call->args[2];
    KP_TRY(kp_resolve_lambda(resolver, merge, types, 2, 2));
    if (!kp_type_equal(merge->type, types[0]) &&
        !(kp_is_string(merge->type) && kp_is_string(types[0]))) {
        return KP_REJECT(resolver, merge, "this gives %s, but the start is %s; cast one of them",
                         kp_type_name(resolver->arena, merge->type),
                         kp_type_name(resolver->arena, types[0]));
    }
    KP_TRY(call->count > 3 ? kp_resolve_lambda(resolver, call->args[3], types, 1, 1) : KP_OK);
    call->type = call->count > 3 ? call->args[3]->type : types[0];
    return KP_OK;
}

static const kp_function functions[] = {
    {"exists", "array array, lambda test -> boolean", "Whether the test is true of any element.",
     "exists(array(1, 2), x -> x > 1)", quantify, bind_test, 0},
    {"forall", "array array, lambda test -> boolean", "Whether the test is true of every element.",
     "forall(array(1, 2), x -> x > 0)", quantify, bind_test, 0},
    {"filter", "array array, lambda test -> first",
     "The elements of which the test is true. A second parameter is the index, from 0.",
     "filter(array(5, 7), (x, i) -> i > 0) = array(7)", keep_some, bind_test, 0},
    {"map_filter", "map map, lambda test -> first", "The entries of which the test is true.",
     "size(map_filter(map('a', 1, 'b', 2), (k, v) -> v > 1)) = 1", keep_some, bind_test, 0},
    {"transform", "array array, lambda change -> an array",
     "What the lambda makes of each element. A second parameter is the index, from 0.",
     "transform(array(1, 2), x -> x * 2) = array(2, 4)", transform, bind_transform, 0},
    {"zip_with", "array a, array b, lambda combine -> an array",
     "What the lambda makes of each pair; the shorter array goes on with NULLs.",
     "zip_with(array(1), array(2), (x, y) -> x + y) = array(3)", zip_with, bind_zip_with, 0},
    {"aggregate reduce", "array array, any start, lambda merge, lambda? finish -> a value",
     "`start` with each element merged into it in turn.",
     "aggregate(array(1, 2), 0, (sum, x) -> sum + x) = 3", reduce, bind_reduce, KP_SEES_NULLS},
};

const kp_family kp_lambdas_family = KP_FAMILY("Arrays, maps and structs", functions);

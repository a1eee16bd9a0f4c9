/* Arrays made from other arrays. */
#include "expr/functions/elements.h"
#include "expr/functions/families.h"
#include "expr/values/characters.h"

/* array_compact has no second argument, and removes NULL. */
static kp_status remove_all(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    const kp_value unwanted = call->count > 1 ? args[1] : KP_NULL_VALUE;
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, args[0].count, result, &items));
    result->count = 0;
    for (const kp_value *item = args[0].items; item < args[0].items + args[0].count; item++) {
        if (unwanted.is_null ? !item->is_null
                             : kp_value_order(kp_element_type(call), item, &unwanted) != 0) {
            items[result->count++] = *item;
        }
    }
    return KP_OK;
}

static kp_status add_element(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    if (args[0].is_null) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    const bool prepends = kp_expr_calls(call, "array_prepend");
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, args[0].count + 1, result, &items));
    for (size_t index = 0; index < args[0].count; index++) {
        items[index + prepends] = args[0].items[index];
    }
    items[prepends ? 0 : args[0].count] = args[1];
    return KP_OK;
}

static kp_status bind_with_element(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_match_element(resolver, call));
    call->type = call->args[0]->type;
    return KP_OK;
}

static kp_status slice(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    const int64_t count = (int64_t)args[0].count;
    if (args[1].integer == 0 || args[2].integer < 0) {
        return KP_RAISE(run, call,
                        "slice can't start at 0 or have a negative length; count from 1");
    }
    const int64_t start = args[1].integer < 0 ? count + args[1].integer : args[1].integer - 1;
    result->items = args[0].items;
    if (start >= 0 && start < count) {
        result->items += start;
        result->count = (size_t)KP_MIN(args[2].integer, count - start);
    }
    return KP_OK;
}

static kp_status flatten(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    if (kp_has_null_item(&args[0])) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    size_t count = 0;
    for (size_t outer = 0; outer < args[0].count; outer++) {
        count += args[0].items[outer].count;
    }
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, count, result, &items));
    for (size_t outer = 0; outer < args[0].count; outer++) {
        for (size_t inner = 0; inner < args[0].items[outer].count; inner++) {
            *items++ = args[0].items[outer].items[inner];
        }
    }
    return KP_OK;
}

static kp_status bind_flatten(kp_resolver *resolver, kp_expr *call) {
    call->type = *kp_element_type(call->args[0]);
    return call->type.kind == KP_TYPE_ARRAY
               ? KP_OK
               : kp_reject_argument(resolver, call, call->args[0], "an array of arrays");
}

static kp_status sort(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    const size_t count = args[0].count;
    kp_value *sorted = NULL;
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, count, result, &sorted));
    KP_TRY(kp_new_items(run, call, count, result, &items));
    size_t nulls = 0;
    for (size_t index = 0; index < count; index++) {
        sorted[index] = args[0].items[index];
        nulls += sorted[index].is_null;
    }
    kp_values_sort(kp_element_type(call), sorted, count);
    const bool descends = call->count > 1 && args[1].integer == 0;
    const size_t shift = kp_expr_calls(call, "array_sort") ? nulls : 0;
    for (size_t index = 0; index < count; index++) {
        items[index] = sorted[descends ? count - 1 - index : (index + shift) % count];
    }
    return KP_OK;
}

static kp_status bind_sort(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_expect_ordered_elements(resolver, call));
    call->type = call->args[0]->type;
    return KP_OK;
}

static kp_status join_texts(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    kp_buffer *out = kp_text_begin(run);
    kp_text separator = kp_text_of("");
    for (size_t index = 0; index < args[0].count && !out->failed; index++) {
        const kp_value *item = &args[0].items[index];
        if (!item->is_null || call->count > 2) {
            kp_buffer_add_text(out, separator);
            kp_buffer_add_text(out, item->is_null ? args[2].text : item->text);
            separator = args[1].text;
        }
    }
    return kp_text_end(run, call, result);
}

static kp_status bind_join(kp_resolver *resolver, kp_expr *call) {
    kp_type strings;
    KP_TRY(kp_make_array_type(resolver, KP_TYPE(STRING), &strings));
    return kp_expect(resolver, call, &call->args[0], strings);
}

static const kp_function functions[] = {
    {"array_remove", "array array, any value -> first", "The array without this value.",
     "array_remove(array(1, 2, 1), 1) = array(2)", remove_all, bind_with_element, 0},
    {"array_compact", "array array -> first", "The array without NULLs.",
     "array_compact(array(1, NULL)) = array(1)", .body = remove_all},
    {"array_append", "array array, any value -> first", "The array and then the value.",
     "array_append(array(1), 2) = array(1, 2)", add_element, bind_with_element, KP_SEES_NULLS},
    {"array_prepend", "array array, any value -> first", "The value and then the array.",
     "array_prepend(array(1), 2) = array(2, 1)", add_element, bind_with_element, KP_SEES_NULLS},
    {"slice", "array array, int start, int length -> first",
     "So many elements from `start`, which counts from 1 or back from -1.",
     "slice(array(1, 2, 3), 2, 5) = array(2, 3)", .body = slice},
    {"flatten", "array arrays -> element", "The arrays within, joined into one.",
     "flatten(array(array(1), array(2))) = array(1, 2)", flatten, bind_flatten, 0},
    {"sort_array", "array array, boolean? ascending -> first",
     "The array in order, with NULL as the least.", "sort_array(array(1, 2), false) = array(2, 1)",
     sort, bind_sort, 0},
    {"array_sort", "array array -> first",
     "The array in ascending order, with NULLs last. A comparing lambda is not supported.",
     "array_sort(array(2, NULL, 1))[0] = 1", sort, bind_sort, 0},
    {"array_join", "array array, string separator, string? for_null -> string",
     "The elements as one string; NULLs are left out unless they have a text.",
     "array_join(array('a', NULL, 'b'), '-') = 'a-b'", join_texts, bind_join, 0},
};

const kp_family kp_array_edits_family = KP_FAMILY("Arrays, maps and structs", functions);

/* Making arrays, maps and structs. */
#include "expr/functions/elements.h"
#include "expr/functions/families.h"

static kp_status gather(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, call->count, result, &items));
    memcpy(items, args, call->count * sizeof *items);
    return KP_OK;
}

static kp_status bind_array(kp_resolver *resolver, kp_expr *call) {
    return kp_make_array_type(resolver, call->type, &call->type);
}

static kp_status make_map(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const kp_type *key = kp_element_type(call);
    const size_t *firsts = kp_first_places(&run->arena, key, args, call->count / 2, 2);
    KP_TRY_ALLOC(firsts, run->error);
    for (size_t entry = 0; entry < call->count / 2; entry++) {
        if (args[2 * entry].is_null || firsts[entry] != entry) {
            return KP_RAISE(run, call, "a map's keys must differ and can't be NULL; change %s",
                            kp_show(run, *key, args[2 * entry]));
        }
    }
    return gather(run, call, args, result);
}

static kp_status bind_map(kp_resolver *resolver, kp_expr *call) {
    if (call->count % 2 != 0) {
        return KP_REJECT(resolver, call, "map takes keys and values in turn; add the last value");
    }
    const size_t count = call->count / 2;
    kp_type *members = KP_NEW(resolver->arena, kp_type, 2);
    kp_expr **column = KP_NEW(resolver->arena, kp_expr *, count);
    KP_TRY_ALLOC(members != NULL && column != NULL, resolver->error);
    for (size_t side = 0; side < 2; side++) {
        for (size_t entry = 0; entry < count; entry++) {
            column[entry] = call->args[2 * entry + side];
        }
        members[side] = KP_TYPE(NULL);
        KP_TRY(count > 0 ? kp_unify(resolver, call, KP_TO_CHOOSE, column, count, &members[side])
                         : KP_OK);
        for (size_t entry = 0; entry < count; entry++) {
            call->args[2 * entry + side] = column[entry];
        }
    }
    call->type = (kp_type){.kind = KP_TYPE_MAP, .members = members, .member_count = 2};
    return kp_type_has_order(members[0])
               ? KP_OK
               : kp_reject_argument(resolver, call, call->args[0], "a key without a map");
}

static const char *member_name(kp_resolver *resolver, const kp_expr *member, size_t index) {
    const bool is_named = member->kind == KP_EXPR_COLUMN || member->kind == KP_EXPR_FIELD ||
                          member->kind == KP_EXPR_PARAMETER;
    return is_named && member->name != NULL ? member->name
                                            : kp_arena_printf(resolver->arena, "col%zu", index + 1);
}

/* named_struct's names go into the type, and only its values stay as arguments. */
static kp_status bind_struct(kp_resolver *resolver, kp_expr *call) {
    const bool has_names = kp_expr_calls(call, "named_struct");
    const size_t count = has_names ? call->count / 2 : call->count;
    if (has_names && call->count % 2 != 0) {
        return KP_REJECT(resolver, call, "give names and values in turn; add the last value");
    }
    kp_type *members = KP_NEW(resolver->arena, kp_type, count);
    KP_TRY_ALLOC(members, resolver->error);
    for (size_t index = 0; index < count; index++) {
        const kp_expr *name = has_names ? call->args[2 * index] : NULL;
        if (has_names && (!kp_expr_is_constant(name) || name->type.kind != KP_TYPE_STRING)) {
            return KP_REJECT(resolver, name,
                             "a member's name must be a constant; put it in quotes");
        }
        call->args[index] = call->args[has_names ? 2 * index + 1 : index];
        members[index] = call->args[index]->type;
        members[index].name = has_names ? kp_arena_text(resolver->arena, name->value.text)
                                        : member_name(resolver, call->args[index], index);
        KP_TRY_ALLOC(members[index].name, resolver->error);
    }
    call->count = count;
    call->type = (kp_type){.kind = KP_TYPE_STRUCT, .members = members, .member_count = count};
    return KP_OK;
}

static kp_status repeat(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    if (args[1].is_null) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, (size_t)KP_MAX(args[1].integer, 0), result, &items));
    for (size_t index = 0; index < result->count; index++) {
        items[index] = args[0];
    }
    return KP_OK;
}

static kp_status bind_repeat(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_expect_exactly(resolver, call, &call->args[1], KP_TYPE(INT)));
    return bind_array(resolver, call);
}

static kp_status sequence(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const kp_int128 distance = (kp_int128)args[1].integer - args[0].integer;
    const int64_t step = call->count > 2 ? args[2].integer : distance < 0 ? -1 : 1;
    if (distance != 0 && KP_ORDER(distance, 0) != KP_ORDER(step, 0)) {
        return KP_RAISE(run, call, "the step of this sequence leads away from its end; negate it");
    }
    const kp_int128 count = distance == 0 ? 1 : distance / step + 1;
    kp_value *items = NULL;
    KP_TRY(kp_new_items(run, call, (size_t)KP_MIN(count, INT64_MAX), result, &items));
    for (size_t index = 0; index < result->count; index++) {
        items[index].integer = (int64_t)(args[0].integer + (kp_int128)index * step);
    }
    return KP_OK;
}

static kp_status bind_sequence(kp_resolver *resolver, kp_expr *call) {
    return kp_is_integral(call->type)
               ? bind_array(resolver, call)
               : KP_REJECT(resolver, call,
                           "sequence is supported only for integers; cast to int, or count days "
                           "and transform them with date_add");
}

static const kp_function functions[] = {
    {"array", "same... elements -> same", "An array of these values.", "array(1, 2)[0] = 1", gather,
     bind_array, KP_SEES_NULLS},
    {"map", "any... keys_and_values -> a map", "A map of keys and values, given in turn.",
     "map('a', 1, 'b', 2)['b'] = 2", make_map, bind_map, KP_SEES_NULLS},
    {"struct", "any... members -> a struct", "A struct of these values.",
     "struct(1, 'a').col2 = 'a'", gather, bind_struct, KP_SEES_NULLS},
    {"named_struct", "any... names_and_values -> a struct",
     "A struct of names and values, given in turn.", "named_struct('n', 1).n = 1", gather,
     bind_struct, KP_SEES_NULLS},
    {"array_repeat", "any value, any count -> first", "An array of the value, so many times.",
     "array_repeat('a', 2) = array('a', 'a')", repeat, bind_repeat, KP_SEES_NULLS},
    {"sequence", "same first, same last, same? step -> same",
     "The integers from `first` to `last`.", "sequence(5, 1, -2) = array(5, 3, 1)", sequence,
     bind_sequence, 0},
};

const kp_family kp_constructors_family = KP_FAMILY("Arrays, maps and structs", functions);

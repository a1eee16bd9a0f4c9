#include "expr/functions/comparison.h"

#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/values/order.h"
#include "value/decimal.h"

static const struct comparison {
    const char *name;
    unsigned accepts;
} comparisons[] = {
    {"=", KP_EQUAL},   {"!=", KP_LESS | KP_GREATER},  {"<", KP_LESS}, {"<=", KP_LESS | KP_EQUAL},
    {">", KP_GREATER}, {">=", KP_GREATER | KP_EQUAL},
};

static kp_status compare(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    (void)run;
    const struct comparison *comparison = call->prepared;
    const int order = kp_value_order(&call->args[0]->type, &args[0], &args[1]);
    result->integer = (comparison->accepts & kp_standing(order)) != 0;
    return KP_OK;
}

unsigned kp_comparison_accepts(const kp_expr *expr) {
    const bool compares = expr->kind == KP_EXPR_CALL && expr->body == compare;
    return compares ? ((const struct comparison *)expr->prepared)->accepts : 0;
}

/* Spark orders an integer exactly against a decimal literal of any length, though their common
 * type might round the literal. Only whether it has a fraction matters, so that is all it keeps. */
static kp_status shorten_fraction(kp_resolver *resolver, const kp_expr *other, kp_expr **literal) {
    const kp_type type = (*literal)->type;
    if (!kp_is_integral(other->type) || !kp_expr_is_constant(*literal) || (*literal)->is_folded ||
        type.kind != KP_TYPE_DECIMAL || type.scale <= 1) {
        return KP_OK;
    }
    const kp_int128 unit = kp_power_of_ten(type.scale);
    const kp_int128 value = (*literal)->value.decimal;
    return kp_make_literal(resolver, *literal, kp_decimal_type(type.precision - type.scale + 1, 1),
                           (kp_value){.decimal = value / unit * 10 + KP_ORDER(value % unit, 0)},
                           literal);
}

/* Against a literal beyond the range of bigint, Spark doesn't look at an integer, even a NULL. */
static kp_status replace_hopeless(kp_resolver *resolver, kp_expr **other, const kp_expr *literal) {
    if (!kp_is_integral((*other)->type) || !kp_expr_is_constant(literal) || literal->is_folded ||
        literal->type.kind != KP_TYPE_DECIMAL) {
        return KP_OK;
    }
    const kp_int128 value = literal->value.decimal;
    const kp_int128 whole =
        kp_drop_digits(value, literal->type.scale, value < 0 ? KP_FLOOR : KP_CEILING);
    return whole == (int64_t)whole
               ? KP_OK
               : kp_make_literal(resolver, *other, KP_TYPE(INT), (kp_value){.integer = 0}, other);
}

static kp_status bind_comparison(kp_resolver *resolver, kp_expr *call) {
    const struct comparison *comparison = comparisons;
    while (!kp_expr_calls(call, comparison->name)) {
        comparison++;
    }
    call->prepared = comparison;
    const bool orders = comparison >= &comparisons[2];
    for (size_t side = 0; orders && side < 2; side++) {
        KP_TRY(replace_hopeless(resolver, &call->args[1 - side], call->args[side]));
        KP_TRY(shorten_fraction(resolver, call->args[1 - side], &call->args[side]));
    }
    kp_type type;
    return kp_unify(resolver, call, orders ? KP_TO_COMPARE : KP_TO_EQUATE, call->args, 2, &type);
}

static kp_status is_same(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    (void)run;
    result->integer = kp_value_order(&call->args[0]->type, &args[0], &args[1]) == 0;
    return KP_OK;
}

static kp_status bind_equality(kp_resolver *resolver, kp_expr *call) {
    kp_type type;
    return kp_unify(resolver, call, KP_TO_EQUATE, call->args, call->count, &type);
}

static kp_status is_in_list(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    (void)args;
    kp_value wanted;
    KP_TRY(kp_evaluate(run, call->args[0], &wanted));
    result->is_null = wanted.is_null;
    for (size_t index = 1; !wanted.is_null && index < call->count; index++) {
        kp_value next;
        KP_TRY(kp_evaluate(run, call->args[index], &next));
        if (kp_value_order(&call->args[0]->type, &wanted, &next) == 0) {
            *result = (kp_value){.integer = true};
            return KP_OK;
        }
        result->is_null |= next.is_null;
    }
    return KP_OK;
}

/* The list is `prepared`, in order, so any NULL is its first value. */
static kp_status is_in_set(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    (void)args;
    const kp_value *set = call->prepared;
    kp_value wanted;
    KP_TRY(kp_evaluate(run, call->args[0], &wanted));
    const kp_type *type = &call->args[0]->type;
    const size_t count = call->count - 1;
    const size_t place = KP_BISECT(at, count, kp_value_order(type, &set[at], &wanted) < 0);
    result->integer = place < count && kp_value_order(type, &set[place], &wanted) == 0;
    result->is_null = wanted.is_null || (result->integer == 0 && set->is_null);
    return KP_OK;
}

const kp_value *kp_in_literals(const kp_expr *expr) {
    return expr->kind == KP_EXPR_CALL && expr->body == is_in_set ? expr->prepared : NULL;
}

static kp_status bind_in(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(bind_equality(resolver, call));
    kp_value *set = KP_NEW(resolver->arena, kp_value, call->count - 1);
    KP_TRY_ALLOC(set, resolver->error);
    for (size_t index = 1; index < call->count; index++) {
        if (call->args[index]->kind != KP_EXPR_LITERAL) {
            return KP_OK;
        }
        set[index - 1] = call->args[index]->value;
    }
    kp_values_sort(&call->args[0]->type, set, call->count - 1);
    call->prepared = set;
    call->body = is_in_set;
    return KP_OK;
}

#define COMPARISON(name, summary, example) \
    { name, "any a, any b -> boolean", summary, example, compare, bind_comparison, KP_OPERATOR }

static const kp_function functions[] = {
    COMPARISON("=", "Equal.", "1 = 1.0"),
    COMPARISON("!=", "Not equal.", "'a' != 'A'"),
    COMPARISON("<", "Less.", "'Z' < 'a'"),
    COMPARISON("<=", "Less or equal.", "1 <= 1"),
    COMPARISON(">", "Greater.", "double('NaN') > 1"),
    COMPARISON(">=", "Greater or equal.", "2 >= 1"),
    {"<=>", "any a, any b -> boolean", "Equal, or both NULL.", "NULL <=> NULL", is_same,
     bind_equality, KP_OPERATOR | KP_SEES_NULLS},
    {"in", "any value, any first, any... more -> boolean", "Whether the list has the value.",
     "2 IN (1, 2, NULL)", is_in_list, bind_in, KP_OPERATOR | KP_LAZY},
};

const kp_family kp_comparison_family = KP_FAMILY("Conditions", functions);

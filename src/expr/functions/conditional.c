/* Functions that choose between their arguments, and evaluate only those that they need. */
#include "expr/coerce.h"
#include "expr/functions/families.h"

/* Unlike AND and OR, these take no string for a condition. */
static kp_status expect_condition(kp_resolver *resolver, kp_expr **condition) {
    const kp_type type = (*condition)->type;
    if (type.kind != KP_TYPE_BOOLEAN && type.kind != KP_TYPE_NULL && type.kind != KP_TYPE_CELL) {
        return KP_REJECT(resolver, *condition,
                         "a condition must be true or false, but this is %s; compare it with "
                         "something",
                         kp_type_name(resolver->arena, type));
    }
    return kp_convert(resolver, condition, KP_TYPE(BOOLEAN));
}

static kp_status choose_case(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    (void)args;
    for (size_t index = 0; index + 1 < call->count; index += 2) {
        kp_value condition = {0};
        KP_TRY(kp_evaluate(run, call->args[index], &condition));
        if (!condition.is_null && condition.integer != 0) {
            return kp_evaluate(run, call->args[index + 1], result);
        }
    }
    return kp_evaluate(run, call->args[call->count - 1], result);
}

static kp_expr **outcome_of(const kp_expr *call, size_t branch) {
    return &call->args[KP_MIN(2 * branch + 1, call->count - 1)];
}

static kp_status bind_case(kp_resolver *resolver, kp_expr *call) {
    if (call->count % 2 == 0) {
        return KP_REJECT(resolver, call, "write this as CASE WHEN ... THEN ... ELSE ... END");
    }
    const size_t count = call->count / 2 + 1;
    kp_expr **outcomes = KP_NEW(resolver->arena, kp_expr *, count);
    KP_TRY_ALLOC(outcomes, resolver->error);
    for (size_t branch = 0; branch < count; branch++) {
        if (branch + 1 < count) {
            if (call->args[2 * branch]->type.kind == KP_TYPE_NULL && kp_expr_calls(call, "case")) {
                return kp_reject_argument(resolver, call, call->args[2 * branch], "a condition");
            }
            KP_TRY(expect_condition(resolver, &call->args[2 * branch]));
        }
        outcomes[branch] = *outcome_of(call, branch);
    }
    KP_TRY(kp_unify(resolver, call, KP_TO_CHOOSE, outcomes, count, &call->type));
    for (size_t branch = 0; branch < count; branch++) {
        *outcome_of(call, branch) = outcomes[branch];
    }
    return KP_OK;
}

static kp_status first_present(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    (void)args;
    result->is_null = true;
    for (size_t index = 0; index < call->count && result->is_null; index++) {
        KP_TRY(kp_evaluate(run, call->args[index], result));
    }
    return KP_OK;
}

static kp_status bind_nvl2(kp_resolver *resolver, kp_expr *call) {
    kp_expr *args[] = {NULL, call->args[1], call->args[2]};
    KP_TRY(kp_make_call(resolver, call, "isnotnull", call->args, 1, &args[0]));
    return kp_rewrite(resolver, call, "if", args, KP_COUNT(args));
}

static kp_status rewrite_as_null_if(kp_resolver *resolver, kp_expr *call, kp_expr *other) {
    kp_expr *const pair[] = {call->args[0], other};
    kp_expr *args[] = {NULL, NULL, call->args[0]};
    KP_TRY(kp_make_call(resolver, call, "=", pair, KP_COUNT(pair), &args[0]));
    KP_TRY(kp_make_literal(resolver, call, KP_TYPE(NULL), KP_NULL_VALUE, &args[1]));
    return kp_rewrite(resolver, call, "if", args, KP_COUNT(args));
}

static kp_status bind_nullif(kp_resolver *resolver, kp_expr *call) {
    return rewrite_as_null_if(resolver, call, call->args[1]);
}

static kp_status bind_nullifzero(kp_resolver *resolver, kp_expr *call) {
    kp_expr *zero = NULL;
    KP_TRY(kp_make_literal(resolver, call, KP_TYPE(INT), (kp_value){.integer = 0}, &zero));
    return rewrite_as_null_if(resolver, call, zero);
}

static kp_status bind_zeroifnull(kp_resolver *resolver, kp_expr *call) {
    kp_expr *args[] = {call->args[0], NULL};
    KP_TRY(kp_make_literal(resolver, call, KP_TYPE(INT), (kp_value){.integer = 0}, &args[1]));
    return kp_rewrite(resolver, call, "coalesce", args, KP_COUNT(args));
}

static kp_status bind_equal_null(kp_resolver *resolver, kp_expr *call) {
    kp_expr *const args[] = {call->args[0], call->args[1]};
    return kp_rewrite(resolver, call, "<=>", args, KP_COUNT(args));
}

static kp_status bind_typeof(kp_resolver *resolver, kp_expr *call) {
    const kp_text name = kp_text_of(kp_type_name(resolver->arena, call->args[0]->type));
    kp_expr *literal = NULL;
    KP_TRY(kp_make_literal(resolver, call, KP_TYPE(STRING), (kp_value){.text = name}, &literal));
    *call = *literal;
    call->is_folded = true;
    return KP_OK;
}

static kp_status raise_error(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    (void)result;
    const kp_text message = args[0].is_null ? kp_text_of("NULL") : args[0].text;
    return KP_RAISE(run, call, "raise_error: %.*s", (int)message.size, message.data);
}

static kp_status bind_raise_error(kp_resolver *resolver, kp_expr *call) {
    (void)resolver;
    call->type = KP_TYPE(NULL);
    return KP_OK;
}

static kp_status assert_true(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    (void)args;
    kp_value value = {0};
    KP_TRY(kp_evaluate(run, call->args[0], &value));
    if (!value.is_null && value.integer != 0) {
        *result = KP_NULL_VALUE;
        return KP_OK;
    }
    if (call->count == 1) {
        return KP_RAISE(run, call, "assert_true: the condition is %s",
                        value.is_null ? "NULL" : "false");
    }
    KP_TRY(kp_evaluate(run, call->args[1], &value));
    return raise_error(run, call, &value, result);
}

static kp_status bind_assert_true(kp_resolver *resolver, kp_expr *call) {
    call->type = KP_TYPE(NULL);
    return expect_condition(resolver, &call->args[0]);
}

static const kp_function functions[] = {
    {"case", "any condition, any result, any... more -> chosen",
     "The result after the first condition that is true.",
     "CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END = 'b'", choose_case, bind_case, KP_LAZY | KP_OPERATOR},
    {"if", "any condition, any then, any otherwise -> chosen",
     "`then` when the condition is true, and `otherwise` when it is false or NULL.",
     "if(1 > 2, 'a', 'b') = 'b'", choose_case, bind_case, KP_LAZY},
    {"coalesce", "same value, same... values -> same", "The first value that is not NULL.",
     "coalesce(NULL, 2, 3) = 2", first_present, NULL, KP_LAZY},
    {"nvl ifnull", "same value, same fallback -> same",
     "The value, or the fallback when it is NULL.", "nvl(NULL, 2) = 2", first_present, NULL,
     KP_LAZY},
    {"nvl2", "any value, any then, any otherwise -> chosen",
     "`then` when the value is not NULL, else `otherwise`.", "nvl2(NULL, 1, 2) = 2", NULL,
     bind_nvl2, KP_LAZY},
    {"nullif", "any value, any other -> chosen", "The value, or NULL when it equals the other.",
     "nullif('n/a', 'n/a') IS NULL", NULL, bind_nullif, KP_LAZY},
    {"nullifzero", "any value -> chosen", "The value, or NULL when it is 0.",
     "nullifzero(0) IS NULL", NULL, bind_nullifzero, KP_LAZY},
    {"zeroifnull", "any value -> chosen", "The value, or 0 when it is NULL.",
     "zeroifnull(NULL) = 0", NULL, bind_zeroifnull, KP_LAZY},
    {"equal_null", "any a, any b -> boolean", "Like `a <=> b`: NULL equals NULL and nothing else.",
     "equal_null(NULL, NULL)", NULL, bind_equal_null, KP_SEES_NULLS},
    {"typeof", "any value -> string", "The name of the value's type.",
     "typeof(1.5) = 'decimal(2,1)'", NULL, bind_typeof, KP_LAZY},
    {"raise_error", "string message -> void", "Ends the check in an error with this message.",
     "if(1 < 2, true, raise_error('out of order'))", raise_error, bind_raise_error,
     KP_SEES_NULLS | KP_ASSERTS},
    {"assert_true", "any condition, string? message -> void",
     "NULL when the condition is true; otherwise the check ends in an error.",
     "assert_true(1 < 2) IS NULL", assert_true, bind_assert_true, KP_LAZY | KP_ASSERTS},
};

const kp_family kp_conditional_family = KP_FAMILY("Conditions", functions);

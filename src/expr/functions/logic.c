/* AND, OR, NOT and the tests for NULL. */
#include "expr/functions/families.h"

/* Stops at the first argument that has the deciding value. */
static kp_status decide(kp_evaluation *run, const kp_expr *call, bool deciding, kp_value *result) {
    result->integer = !deciding;
    for (size_t index = 0; index < call->count; index++) {
        kp_value next;
        KP_TRY(kp_evaluate(run, call->args[index], &next));
        if (!next.is_null && next.integer == deciding) {
            *result = next;
            return KP_OK;
        }
        result->is_null |= next.is_null;
    }
    return KP_OK;
}

static kp_status all_of(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)args;
    return decide(run, call, false, result);
}

static kp_status any_of(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)args;
    return decide(run, call, true, result);
}

static kp_status negate(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)run, (void)call;
    result->integer = !args->integer;
    return KP_OK;
}

static kp_status is_null(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    (void)run, (void)call;
    result->integer = args->is_null;
    return KP_OK;
}

static kp_status is_not_null(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    (void)run, (void)call;
    result->integer = !args->is_null;
    return KP_OK;
}

static const kp_function functions[] = {
    {"and", "boolean a, boolean b, boolean... more -> boolean", "Whether all are true.",
     "true AND 1 < 2", all_of, NULL, KP_OPERATOR | KP_LAZY},
    {"or", "boolean a, boolean b, boolean... more -> boolean", "Whether any is true.",
     "false OR 1 < 2", any_of, NULL, KP_OPERATOR | KP_LAZY},
    {"not", "boolean condition -> boolean", "The opposite.", "NOT false", negate, NULL,
     KP_OPERATOR},
    {"isnull", "any value -> boolean", "Whether the value is NULL.", "isnull(NULL)", is_null, NULL,
     KP_SEES_NULLS},
    {"isnotnull", "any value -> boolean", "Whether the value is not NULL.", "isnotnull('')",
     is_not_null, NULL, KP_SEES_NULLS},
};

const kp_family kp_logic_family = KP_FAMILY("Conditions", functions);

/* Aggregates that the database computes all by itself. */
#include "expr/coerce.h"
#include "expr/functions/families.h"

static kp_status bind_extreme(kp_resolver *resolver, kp_expr *call) {
    kp_type type;
    KP_TRY(kp_unify(resolver, call, KP_TO_SORT, &call->args[call->count - 1], 1, &type));
    call->type = call->args[0]->type;
    return KP_OK;
}

static kp_status bind_pick(kp_resolver *resolver, kp_expr *call) {
    if (call->count == 2) {
        const kp_expr *flag = call->args[1];
        if (!kp_expr_is_constant(flag) || flag->type.kind != KP_TYPE_BOOLEAN) {
            return KP_REJECT(resolver, flag, "whether to ignore NULLs must be true or false");
        }
        call->ignores_nulls = call->ignores_nulls || flag->value.integer != 0;
        call->count = 1;
    }
    return KP_OK;
}

static const kp_function functions[] = {
    {"count", "any value, any... more -> bigint",
     "The number of rows in which no argument is NULL; `count(*)` counts every row.",
     "count(DISTINCT status)", .flags = KP_AGGREGATE},
    {"count_if", "boolean condition -> bigint", "The number of rows for which it is true.",
     "count_if(price > 100)", .flags = KP_AGGREGATE},
    {"min", "any value -> first", "The least value.", "min(day)", .bind = bind_extreme,
     .flags = KP_AGGREGATE},
    {"max", "any value -> first", "The greatest value.", "max(day)", .bind = bind_extreme,
     .flags = KP_AGGREGATE},
    {"min_by", "any value, any key -> first",
     "The value in the row with the least key; of several such rows, the last.", "min_by(id, day)",
     .bind = bind_extreme, .flags = KP_AGGREGATE},
    {"max_by", "any value, any key -> first",
     "The value in the row with the greatest key; of several such rows, the last.",
     "max_by(id, day)", .bind = bind_extreme, .flags = KP_AGGREGATE},
    {"bool_and every", "boolean condition -> boolean", "Whether it is true wherever it is known.",
     "bool_and(price > 0)", .flags = KP_AGGREGATE},
    {"bool_or any some", "boolean condition -> boolean", "Whether it is true in any row.",
     "bool_or(price > 0)", .flags = KP_AGGREGATE},
    {"first first_value any_value", "any value, any? ignore_nulls -> first",
     "The value in the first row.", "first(status)", .bind = bind_pick, .flags = KP_AGGREGATE},
    {"last last_value", "any value, any? ignore_nulls -> first", "The value in the last row.",
     "last(status) IGNORE NULLS", .bind = bind_pick, .flags = KP_AGGREGATE},
};

const kp_family kp_aggregates_family = KP_FAMILY("Within subqueries", functions);

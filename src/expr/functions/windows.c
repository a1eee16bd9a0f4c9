/* Functions that only exist with OVER. The database computes them. */
#include "expr/coerce.h"
#include "expr/functions/families.h"

static kp_status bind_positive(kp_resolver *resolver, kp_expr *call) {
    const kp_expr *number = call->count > 0 ? call->args[call->count - 1] : NULL;
    if (number != NULL && (!kp_expr_is_constant(number) || number->value.integer < 1)) {
        return KP_REJECT(resolver, number, "%s() needs a constant of 1 or more here", call->name);
    }
    return KP_OK;
}

static kp_status bind_neighbour(kp_resolver *resolver, kp_expr *call) {
    if (call->count > 1 && !kp_expr_is_constant(call->args[1])) {
        return KP_REJECT(resolver, call->args[1], "%s() needs a constant offset, such as 1",
                         call->name);
    }
    if (call->count < 3) {
        return KP_OK;
    }
    if (call->type.kind != KP_TYPE_CELL) {
        return kp_expect(resolver, call, &call->args[2], call->type);
    }
    kp_expr *pair[] = {call->args[0], call->args[2]};
    KP_TRY(kp_unify(resolver, call, KP_TO_CHOOSE, pair, 2, &call->type));
    call->args[0] = pair[0];
    call->args[2] = pair[1];
    return KP_OK;
}

static const kp_function functions[] = {
    {"row_number", "-> int", "The row's place in its partition, from 1.",
     "row_number() OVER (PARTITION BY id ORDER BY day DESC)", .flags = KP_WINDOW},
    {"rank", "-> int", "The place of the first row that ties with this one.",
     "rank() OVER (ORDER BY price)", .flags = KP_WINDOW},
    {"dense_rank", "-> int", "A rank that leaves no gaps after ties.",
     "dense_rank() OVER (ORDER BY price)", .flags = KP_WINDOW},
    {"percent_rank", "-> double", "The rank on a scale from 0 to 1.",
     "percent_rank() OVER (ORDER BY price)", .flags = KP_WINDOW},
    {"cume_dist", "-> double", "The share of rows that come before this one or tie with it.",
     "cume_dist() OVER (ORDER BY price)", .flags = KP_WINDOW},
    {"ntile", "int? parts -> int", "Which of so many even parts the row is in, from 1.",
     "ntile(4) OVER (ORDER BY price)", .bind = bind_positive, .flags = KP_WINDOW},
    {"lag", "any value, int? offset, any? default -> first",
     "The value so many rows before this one; 1 unless given.", "lag(status) OVER (ORDER BY day)",
     .bind = bind_neighbour, .flags = KP_WINDOW},
    {"lead", "any value, int? offset, any? default -> first",
     "The value so many rows after this one; 1 unless given.", "lead(status) OVER (ORDER BY day)",
     .bind = bind_neighbour, .flags = KP_WINDOW},
    {"nth_value", "any value, int position -> first", "The value in that row of the frame, from 1.",
     "nth_value(price, 2) OVER (ORDER BY day)", .bind = bind_positive, .flags = KP_WINDOW},
};

const kp_family kp_windows_family = KP_FAMILY("Within subqueries", functions);

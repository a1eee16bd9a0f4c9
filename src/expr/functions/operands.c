#include "expr/functions/operands.h"

#include "expr/cell_types.h"

kp_status kp_type_cell_operands(kp_resolver *resolver, kp_expr *call) {
    for (size_t index = 0; index < call->count; index++) {
        KP_TRY(kp_cells_to_operand(resolver, &call->args[index]));
    }
    return KP_OK;
}

/* One of the two is a number, and the other is a number, a string or NULL. */
static kp_type type_beside(const kp_expr *operand, kp_type other) {
    const kp_type own = operand->type;
    if (own.kind == other.kind || other.kind == KP_TYPE_NULL) {
        return own;
    }
    if (own.kind == KP_TYPE_NULL) {
        return other;
    }
    if (kp_is_string(own) || kp_is_string(other)) {
        return kp_is_integral(own) || kp_is_integral(other) ? KP_TYPE(BIGINT) : KP_TYPE(DOUBLE);
    }
    if (kp_is_floating(own) || kp_is_floating(other)) {
        return KP_TYPE(DOUBLE);
    }
    if (own.kind == KP_TYPE_DECIMAL || other.kind == KP_TYPE_DECIMAL) {
        return kp_as_decimal(operand);
    }
    return own.kind > other.kind ? own : other;
}

static bool may_be_number(kp_type type) {
    return kp_is_number(type) || kp_is_string(type) || type.kind == KP_TYPE_NULL;
}

kp_status kp_unify_operands(kp_resolver *resolver, kp_expr *call, kp_type of_nulls) {
    const kp_type left = call->args[0]->type;
    const kp_type right = call->args[1]->type;
    const bool are_nulls = left.kind == KP_TYPE_NULL && right.kind == KP_TYPE_NULL;
    if (!may_be_number(left) || !may_be_number(right) ||
        !(kp_is_number(left) || kp_is_number(right) || are_nulls)) {
        return KP_REJECT(resolver, call, "%s needs numbers, not %s and %s; %s", call->name,
                         kp_type_name(resolver->arena, left), kp_type_name(resolver->arena, right),
                         kp_is_string(left) && kp_is_string(right) && kp_expr_calls(call, "+")
                             ? "join strings with ||, or cast them to a number type"
                             : "cast them to a number type");
    }
    KP_TRY(kp_convert(resolver, &call->args[0],
                      are_nulls ? of_nulls : type_beside(call->args[0], right)));
    return kp_convert(resolver, &call->args[1],
                      are_nulls ? of_nulls : type_beside(call->args[1], left));
}

kp_status kp_require_integer_operand(kp_resolver *resolver, const kp_expr *call) {
    const kp_type type = call->args[0]->type;
    return kp_is_integral(type)
               ? KP_OK
               : KP_REJECT(resolver, call, "%s works on integers, not on %s; cast to bigint first",
                           call->name, kp_type_name(resolver->arena, type));
}

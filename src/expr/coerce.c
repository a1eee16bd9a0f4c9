/* Conversions of one value. Those of several to one type are in unify.c. */
#include "expr/coerce.h"

#include "expr/cell_types.h"
#include "expr/values/cast.h"

static kp_status add_cast(kp_resolver *resolver, kp_expr **expr, kp_type type, kp_cast_mode mode) {
    kp_expr *cast = kp_expr_new(resolver->arena, KP_EXPR_CAST, (*expr)->span, 1);
    KP_TRY_ALLOC(cast, resolver->error);
    cast->args[0] = *expr;
    cast->type = type;
    cast->cast_mode = mode;
    *expr = cast;
    return kp_resolve(resolver, cast);
}

kp_status kp_convert(kp_resolver *resolver, kp_expr **expr, kp_type type) {
    if (kp_counts_nanoseconds(type) && (*expr)->uncut != NULL) {
        const kp_type own = kp_in_nanoseconds((*expr)->type);
        *expr = (*expr)->uncut;
        KP_TRY(kp_convert(resolver, expr, own));
    }
    return kp_type_equal((*expr)->type, type) ? KP_OK
                                              : add_cast(resolver, expr, type, KP_CAST_IMPLICIT);
}

kp_status kp_convert_to_compare(kp_resolver *resolver, kp_expr **expr, kp_type type) {
    return add_cast(resolver, expr, type, KP_CAST_COMPARED);
}

kp_status kp_reject_argument(kp_resolver *resolver, const kp_expr *call, const kp_expr *arg,
                             const char *wanted) {
    return KP_REJECT(resolver, arg, "%s needs %s here, not a value of type %s; convert it",
                     call->name != NULL ? call->name : "the filter", wanted,
                     kp_type_name(resolver->arena, arg->type));
}

/* Whether Spark would store a value of one type in a column of the other. */
static bool can_store(kp_type from, kp_type to) {
    if (from.kind == KP_TYPE_NULL || kp_type_equal(from, to)) {
        return true;
    }
    if (kp_is_collection(from) || kp_is_collection(to)) {
        bool can = from.kind == to.kind && from.member_count == to.member_count;
        for (size_t index = 0; can && index < from.member_count; index++) {
            can = can_store(from.members[index], to.members[index]);
        }
        return can;
    }
    return to.kind == KP_TYPE_STRING || from.kind == KP_TYPE_CELL ||
           (kp_is_number(from) && kp_is_number(to)) ||
           (kp_is_datetime(from) && kp_is_datetime(to)) ||
           (kp_is_interval(from) && from.kind == to.kind);
}

kp_status kp_expect(kp_resolver *resolver, const kp_expr *call, kp_expr **expr, kp_type type) {
    const kp_type from = (*expr)->type;
    if (can_store(from, type) || (kp_is_string(from) && !kp_is_collection(type))) {
        return kp_convert(resolver, expr, type);
    }
    return kp_reject_argument(resolver, call, *expr, kp_type_name(resolver->arena, type));
}

kp_status kp_expect_exactly(kp_resolver *resolver, const kp_expr *call, kp_expr **expr,
                            kp_type type) {
    const kp_type_kind given = (*expr)->type.kind;
    return given == type.kind || given == KP_TYPE_NULL || given == KP_TYPE_CELL
               ? kp_convert(resolver, expr, type)
               : kp_reject_argument(resolver, call, *expr, kp_type_name(resolver->arena, type));
}

kp_status kp_expect_number(kp_resolver *resolver, const kp_expr *call, kp_expr **expr) {
    kp_type type = (*expr)->type;
    if (type.kind == KP_TYPE_CELL) {
        KP_TRY(kp_cells_number_type(resolver, type, &type));
    } else if (type.kind == KP_TYPE_STRING || type.kind == KP_TYPE_NULL) {
        type = KP_TYPE(DOUBLE);
    }
    return kp_is_number(type) ? kp_convert(resolver, expr, type)
                              : kp_reject_argument(resolver, call, *expr, "a number");
}

kp_type kp_decimal_holding(kp_type type) {
    static const int digits[] = {3, 5, 10, 20};
    return kp_is_integral(type) ? kp_decimal_type(digits[type.kind - KP_TYPE_TINYINT], 0) : type;
}

kp_type kp_as_decimal(const kp_expr *expr) {
    if (!kp_expr_is_constant(expr) || expr->is_folded || !kp_is_integral(expr->type) ||
        expr->type.kind == KP_TYPE_TINYINT) {
        return kp_decimal_holding(expr->type);
    }
    int digits = 1;
    for (int64_t rest = expr->value.integer / 10; rest != 0; rest /= 10) {
        digits++;
    }
    return kp_decimal_type(digits, 0);
}

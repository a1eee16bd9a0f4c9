/* The sign of a number or an interval. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/functions/operands.h"
#include "expr/functions/temporal_arithmetic.h"
#include "value/integer.h"

#include <math.h>

static kp_status positive(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    (void)run;
    (void)call;
    *result = args[0];
    return KP_OK;
}

static kp_status negative(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    if (kp_is_floating(call->type)) {
        result->real = -args[0].real;
    } else if (call->type.kind == KP_TYPE_DECIMAL) {
        result->decimal = -args[0].decimal;
    } else if (args[0].integer >= -kp_integer_most(call->type.kind)) {
        result->integer = -args[0].integer;
    } else {
        return KP_RAISE(run, call, "%s without its sign overflows %s; cast it to a wider type",
                        kp_show(run, call->type, args[0]), kp_type_name(&run->arena, call->type));
    }
    return KP_OK;
}

static kp_status absolute(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    if (kp_is_floating(call->type)) {
        result->real = fabs(args[0].real);
        return KP_OK;
    }
    const bool is_negative =
        call->type.kind == KP_TYPE_DECIMAL ? args[0].decimal < 0 : args[0].integer < 0;
    return (is_negative ? negative : positive)(run, call, args, result);
}

static kp_status bind_signed(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_type_cell_operands(resolver, call));
    if (kp_is_interval(call->args[0]->type)) {
        return kp_bind_temporal_arithmetic(resolver, call, call->name);
    }
    KP_TRY(kp_expect_number(resolver, call, &call->args[0]));
    call->type = call->args[0]->type;
    return KP_OK;
}

static kp_status sign(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    (void)run;
    const kp_type *type = &call->args[0]->type;
    const double value = kp_is_interval(*type) ? (double)kp_number_of(type, args[0]) : args[0].real;
    result->real = value == 0 || isnan(value) ? value : copysign(1, value);
    return KP_OK;
}

static kp_status bind_sign(kp_resolver *resolver, kp_expr *call) {
    return kp_is_interval(call->args[0]->type)
               ? KP_OK
               : kp_expect(resolver, call, &call->args[0], KP_TYPE(DOUBLE));
}

static const kp_function functions[] = {
    {"abs", "any value -> number", "A number or an interval without its sign.", "abs(-2.5) = 2.5",
     absolute, bind_signed, 0},
    {"negative", "any value -> number", "A number or an interval with the opposite sign.",
     "negative(2) = -2", negative, bind_signed, 0},
    {"positive", "any value -> number", "A number or an interval as it is.", "positive(-2) = -2",
     positive, bind_signed, 0},
    {"sign signum", "any value -> double", "-1, 0 or 1, by the sign of a number or an interval.",
     "sign(-40) = -1", sign, bind_sign, 0},
};

const kp_family kp_signs_family = KP_FAMILY("Numbers", functions);

/* Where a value lies: among others, among buckets, or outside the numbers. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"
#include "expr/values/order.h"
#include "value/integer.h"

#include <math.h>

/* Of equal values, such as 0.0 and -0.0, the first is kept. */
static kp_value extreme(const kp_expr *call, const kp_value *args, int direction) {
    kp_value best = KP_NULL_VALUE;
    for (size_t index = 0; index < call->count; index++) {
        const kp_value *next = &args[index];
        if (!next->is_null &&
            (best.is_null || KP_ORDER(kp_value_order(&call->type, next, &best), 0) == direction)) {
            best = *next;
        }
    }
    return best;
}

static kp_status greatest(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    (void)run;
    *result = extreme(call, args, 1);
    return KP_OK;
}

static kp_status least(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                       kp_value *result) {
    (void)run;
    *result = extreme(call, args, -1);
    return KP_OK;
}

static double position_of(const kp_expr *call, const kp_value *args, size_t index) {
    const kp_type *type = &call->args[index]->type;
    return kp_is_interval(*type) ? (double)kp_number_of(type, args[index]) : args[index].real;
}

static kp_status width_bucket(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    (void)run;
    const double start = position_of(call, args, 1);
    const double end = position_of(call, args, 2);
    const double value = position_of(call, args, 0);
    const int64_t count = args[3].integer;
    const bool rises = start < end;
    if (count <= 0 || count == INT64_MAX || isnan(value) || start == end || !isfinite(start) ||
        !isfinite(end)) {
        *result = KP_NULL_VALUE;
    } else if (rises ? value >= end : value <= end) {
        result->integer = count + 1;
    } else if (rises ? value >= start : value <= start) {
        const double before = (double)count * (value - start) / (end - start);
        result->integer = (int64_t)((uint64_t)kp_saturated_bigint(before) + 1);
    }
    return KP_OK;
}

static kp_status bind_width_bucket(kp_resolver *resolver, kp_expr *call) {
    KP_TRY(kp_cut_intervals(resolver, call));
    const kp_type first = call->args[0]->type;
    for (size_t index = 0; index < 3; index++) {
        if (!kp_is_interval(first)) {
            KP_TRY(kp_expect(resolver, call, &call->args[index], KP_TYPE(DOUBLE)));
        } else if (call->args[index]->type.kind != first.kind) {
            return KP_REJECT(resolver, call->args[index],
                             "the bounds of an interval must be intervals of its kind; give an %s",
                             kp_type_name(resolver->arena, first));
        }
    }
    return KP_OK;
}

static kp_status is_nan(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)run;
    (void)call;
    result->integer = !args[0].is_null && isnan(args[0].real);
    return KP_OK;
}

static kp_status nanvl(kp_evaluation *run, const kp_expr *call, const kp_value *unevaluated,
                       kp_value *result) {
    (void)unevaluated;
    KP_TRY(kp_evaluate(run, call->args[0], result));
    return !result->is_null && isnan(result->real) ? kp_evaluate(run, call->args[1], result)
                                                   : KP_OK;
}

static kp_status bind_nanvl(kp_resolver *resolver, kp_expr *call) {
    const kp_type_kind second = call->args[1]->type.kind;
    const bool is_float = call->args[0]->type.kind == KP_TYPE_FLOAT &&
                          (second == KP_TYPE_FLOAT || second == KP_TYPE_NULL);
    call->type = is_float ? KP_TYPE(FLOAT) : KP_TYPE(DOUBLE);
    KP_TRY(kp_expect(resolver, call, &call->args[0], call->type));
    return kp_expect(resolver, call, &call->args[1], call->type);
}

#define SEVERAL "ordered first, ordered second, ordered... more -> same"

static const kp_function functions[] = {
    {"greatest", SEVERAL, "The greatest of the values that are not NULL, of any ordered type.",
     "greatest(1, NULL, 3) = 3", greatest, NULL, KP_SEES_NULLS},
    {"least", SEVERAL, "The least of the values that are not NULL, of any ordered type.",
     "least('b', 'a') = 'a'", least, NULL, KP_SEES_NULLS},
    {"width_bucket", "any value, any start, any end, bigint count -> bigint",
     "Which of `count` equal buckets a number or an interval falls in, from 1; 0 before the start.",
     "width_bucket(35, 0, 100, 10) = 4", width_bucket, bind_width_bucket, 0},
    {"isnan", "double value -> boolean", "Whether the value is NaN; false for NULL.",
     "isnan(sqrt(-1))", is_nan, NULL, KP_SEES_NULLS},
    {"nanvl", "any value, any otherwise -> number", "The value, or `otherwise` if it is NaN.",
     "nanvl(sqrt(-1), 0) = 0", nanvl, bind_nanvl, KP_LAZY},
};

const kp_family kp_ranges_family = KP_FAMILY("Numbers", functions);

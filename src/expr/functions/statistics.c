/* Aggregates that do arithmetic. The database gathers, and a body finishes. A body on doubles gets
 * an array of them in place of the first argument: not empty, without NULLs, and in the order of
 * the rows, on which rounding depends. Any other gets the exact total, as a decimal, and a count.
 */
#include "expr/cell_types.h"
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"
#include "expr/query.h"
#include "expr/values/order.h"
#include "expr/values/temporal.h"
#include "value/decimal.h"

#include <math.h>

enum { SUM_DIGITS = 10, AVERAGE_DIGITS = 4 };

static kp_status overflow(kp_evaluation *run, const kp_expr *call) {
    return KP_RAISE(run, call, "%s() overflows its type, %s; cast its argument to DOUBLE",
                    call->name, kp_type_name(&run->arena, call->type));
}

static kp_status give_exact(kp_evaluation *run, const kp_expr *call, kp_int128 exact,
                            kp_value *result) {
    if (kp_is_wide(&call->type)) {
        const kp_int128 limit = kp_power_of_ten(call->type.precision);
        result->decimal = exact;
        return -limit < exact && exact < limit ? KP_OK : overflow(run, call);
    }
    result->integer = (int64_t)exact;
    const bool fits =
        exact == (call->type.kind == KP_TYPE_YEAR_MONTH ? (int32_t)exact : result->integer);
    return fits ? KP_OK : overflow(run, call);
}

static kp_status sum_exact(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    return give_exact(run, call, args[0].decimal, result);
}

static kp_status average_exact(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    const kp_int128 total = args[0].decimal;
    const int64_t count = args[1].integer;
    if (call->type.kind == KP_TYPE_DOUBLE) {
        result->real = (double)total / (double)count;
        return KP_OK;
    }
    const kp_int128 shift = kp_power_of_ten(call->type.scale - call->args[0]->type.scale);
    const kp_int128 rest = total % count * shift;
    const kp_int128 rounded = (2 * rest + (total < 0 ? -count : count)) / (2 * (kp_int128)count);
    kp_int128 average = 0;
    if (__builtin_mul_overflow(total / count, shift, &average) ||
        __builtin_add_overflow(average, rounded, &average)) {
        return overflow(run, call);
    }
    return give_exact(run, call, average, result);
}

static kp_status sum_doubles(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                             kp_value *result) {
    (void)run;
    for (size_t index = 0; index < args[0].count; index++) {
        result->real += args[0].items[index].real;
    }
    result->real /= kp_expr_calls(call, "avg") ? (double)args[0].count : 1;
    return KP_OK;
}

static kp_status bind_total(kp_resolver *resolver, kp_expr *call) {
    const bool is_average = kp_expr_calls(call, "avg");
    kp_expr **value = &call->args[0];
    KP_TRY(kp_cells_to_operand(resolver, value));
    if (!kp_is_interval((*value)->type)) {
        KP_TRY(kp_expect_number(resolver, call, value));
    }
    KP_TRY(is_average ? kp_cut_intervals(resolver, call) : KP_OK);
    const kp_type type = (*value)->type;
    call->type = type;
    call->body = is_average ? average_exact : sum_exact;
    /* Spark averages integers as doubles, and only bigints add up to more than those can hold. */
    if (kp_is_floating(type) || type.kind == KP_TYPE_NULL ||
        (is_average && type.kind == KP_TYPE_BIGINT)) {
        call->type = KP_TYPE(DOUBLE);
        call->body = sum_doubles;
        return kp_convert(resolver, value, call->type);
    }
    if (kp_is_integral(type)) {
        call->type = is_average ? KP_TYPE(DOUBLE) : KP_TYPE(BIGINT);
    } else if (type.kind == KP_TYPE_DECIMAL) {
        const int digits = is_average ? AVERAGE_DIGITS : SUM_DIGITS;
        call->type =
            kp_decimal_type(KP_MIN(type.precision + digits, KP_MOST_PRECISION),
                            KP_MIN(type.scale + (is_average ? digits : 0), KP_MOST_PRECISION));
    } else if (is_average) {
        call->type = kp_with_all_fields(type);
    }
    return KP_OK;
}

/* Welford's method, with Spark's order of operations. */
static kp_status spread(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    (void)run;
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (size_t index = 0; index < args[0].count; index++) {
        const double distance = args[0].items[index].real - mean;
        const double step = distance / ++count;
        mean += step;
        squares += distance * (distance - step);
    }
    count -= kp_ends_with(call->name, "_samp") ? 1 : 0;
    if (count == 0) {
        *result = KP_NULL_VALUE;
    } else {
        result->real = call->name[0] == 's' ? sqrt(squares / count) : squares / count;
    }
    return KP_OK;
}

static kp_status percentile(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    const size_t count = args[0].count;
    kp_value *sorted = kp_arena_aligned(&run->arena, count * sizeof *sorted);
    KP_TRY_ALLOC(sorted, run->error);
    memcpy(sorted, args[0].items, count * sizeof *sorted);
    kp_values_sort(&KP_TYPE(DOUBLE), sorted, count);
    const double position = (double)(count - 1) * (call->count > 1 ? args[1].real : 0.5);
    const double below = sorted[(size_t)floor(position)].real;
    const double above = sorted[(size_t)ceil(position)].real;
    result->real = below == above
                       ? below
                       : (ceil(position) - position) * below + (position - floor(position)) * above;
    return KP_OK;
}

static kp_status bind_percentile(kp_resolver *resolver, kp_expr *call) {
    const kp_expr *share = call->args[1];
    if (!kp_expr_is_constant(share) || !(share->value.real >= 0 && share->value.real <= 1)) {
        return KP_REJECT(resolver, share,
                         "a percentile must be a constant from 0 to 1, as 0.95 is");
    }
    return KP_OK;
}

static const kp_function functions[] = {
    {"sum", "any value -> a wider number", "The total. An overflow is an error.", "sum(price)",
     .bind = bind_total, .flags = KP_AGGREGATE},
    {"avg mean", "any value -> decimal or double", "The mean; of decimals, with four more places.",
     "avg(price)", .bind = bind_total, .flags = KP_AGGREGATE},
    {"stddev_samp stddev std", "double value -> double", "The standard deviation of a sample.",
     "stddev(price)", spread, .flags = KP_AGGREGATE},
    {"stddev_pop", "double value -> double", "The standard deviation of a population.",
     "stddev_pop(price)", spread, .flags = KP_AGGREGATE},
    {"var_samp variance", "double value -> double", "The variance of a sample.", "variance(price)",
     spread, .flags = KP_AGGREGATE},
    {"var_pop", "double value -> double", "The variance of a population.", "var_pop(price)", spread,
     .flags = KP_AGGREGATE},
    {"median", "double value -> double", "The middle value, or the mean of the middle two.",
     "median(price)", percentile, .flags = KP_AGGREGATE},
    {"percentile", "double value, double share -> double",
     "The exact percentile, interpolated between neighbours.", "percentile(price, 0.95)",
     percentile, bind_percentile, KP_AGGREGATE},
};

const kp_family kp_statistics_family = KP_FAMILY("Within subqueries", functions);

#include "expr/functions/temporal_arithmetic.h"

#include "expr/coerce.h"
#include "expr/nanoseconds.h"
#include "expr/values/cast.h"
#include "expr/values/temporal.h"
#include "value/decimal.h"

#include <math.h>

/* What `prepared` points to. The amount is what moves, multiplies or divides the other operand. */
typedef struct operands {
    size_t amount;
    int sign;
} operands;

static const operands adding = {1, 1};
static const operands adding_to_right = {0, 1};
static const operands subtracting = {1, -1};

static kp_status set_body(kp_expr *call, kp_type type, kp_body_fn body, const operands *order) {
    call->type = type;
    call->body = body;
    call->prepared = order;
    return KP_OK;
}

static kp_status move_by_days(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    (void)run;
    const operands *order = call->prepared;
    const bool is_interval = kp_is_interval(call->args[order->amount]->type);
    const int64_t days = args[order->amount].integer / (is_interval ? KP_MICROS_PER_DAY : 1);
    /* Spark lets this one wrap around, even in ANSI mode. */
    result->integer = (int32_t)(args[1 - order->amount].integer + order->sign * days);
    return KP_OK;
}

/* Spark negates the interval first, which the least one does not survive. */
static kp_status signed_amount(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               int64_t *amount) {
    const operands *order = call->prepared;
    const kp_int128 value = (kp_int128)args[order->amount].integer * order->sign;
    *amount = (int64_t)value;
    return kp_temporal_fits(value, call->args[order->amount]->type.kind)
               ? KP_OK
               : kp_temporal_overflow(run, call);
}

static kp_status move_by_months(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                                kp_value *result) {
    const int64_t start = args[1 - ((const operands *)call->prepared)->amount].integer;
    int64_t months = 0;
    KP_TRY(signed_amount(run, call, args, &months));
    if (call->type.kind == KP_TYPE_DATE) {
        return kp_temporal_result(run, call, kp_add_months(start, months), result);
    }
    kp_moment moment = kp_moment_of(start);
    moment.days = kp_add_months(moment.days, months);
    return kp_temporal_result(run, call, kp_micros_of(moment), result);
}

/* A date becomes a timestamp. A string does too, and then a string again. */
static kp_status move_by_time(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                              kp_value *result) {
    static const kp_type timestamp = {.kind = KP_TYPE_TIMESTAMP};
    const size_t side = 1 - ((const operands *)call->prepared)->amount;
    kp_value start = {0};
    kp_value moved = {0};
    int64_t micros = 0;
    KP_TRY(
        kp_cast(run, call->args[side], &call->args[side]->type, &timestamp, &args[side], &start));
    KP_TRY(signed_amount(run, call, args, &micros));
    KP_TRY(kp_temporal_result(run, call, (kp_int128)start.integer + micros, &moved));
    return kp_cast(run, call, &timestamp, &call->type, &moved, result);
}

/* Of two intervals, two timestamps or two dates. */
static kp_status combine(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    const operands *order = call->prepared;
    const kp_int128 sum = args[0].integer + (kp_int128)args[1].integer * order->sign;
    const bool is_in_days = call->args[0]->type.kind == KP_TYPE_DATE;
    return kp_temporal_result(run, call, is_in_days ? sum * KP_MICROS_PER_DAY : sum, result);
}

static kp_status reject_operands(kp_resolver *resolver, const kp_expr *call, const char *operation,
                                 const char *remedy) {
    return KP_REJECT(resolver, call, "%s %s %s is not defined; %s",
                     kp_type_name(resolver->arena, call->args[0]->type), operation,
                     kp_type_name(resolver->arena, call->args[1]->type), remedy);
}

/* Makes both operands intervals of one kind, if they can be, and gives the type that spans both. */
static kp_status pair_intervals(kp_resolver *resolver, kp_expr *call, kp_type *type) {
    for (size_t side = 0; side < 2; side++) {
        const kp_type other = call->args[1 - side]->type;
        if (call->args[side]->type.kind == KP_TYPE_NULL && kp_is_interval(other)) {
            KP_TRY(kp_convert(resolver, &call->args[side], other));
        }
    }
    const kp_type a = call->args[0]->type;
    const kp_type b = call->args[1]->type;
    *type = kp_is_interval(a) && a.kind == b.kind
                ? kp_interval_type(KP_MIN(a.first_field, b.first_field),
                                   KP_MAX(a.last_field, b.last_field))
                : KP_TYPE(NULL);
    return KP_OK;
}

kp_status kp_bind_day_count(kp_resolver *resolver, kp_expr *call, size_t side, int sign) {
    kp_expr **days = &call->args[side];
    const kp_type type = (*days)->type;
    const bool is_from_cells = (*days)->kind == KP_EXPR_CAST && kp_is_integral(type) &&
                               (*days)->cast_mode == KP_CAST_IMPLICIT &&
                               (*days)->args[0]->type.kind == KP_TYPE_CELL;
    if (!is_from_cells && !kp_is_string(type) && type.kind != KP_TYPE_NULL &&
        (!kp_is_integral(type) || type.kind == KP_TYPE_BIGINT)) {
        return KP_REJECT(resolver, *days,
                         "a date moves by an int of days, not by a value of type %s; cast it to "
                         "int, or use an INTERVAL",
                         kp_type_name(resolver->arena, type));
    }
    KP_TRY(kp_convert(resolver, days, KP_TYPE(INT)));
    return set_body(call, KP_TYPE(DATE), move_by_days,
                    side == 0  ? &adding_to_right
                    : sign < 0 ? &subtracting
                               : &adding);
}

/* Leaves `body` NULL when the other operand is nothing that an interval moves. */
static void bind_move(kp_expr *call, const operands *order) {
    const kp_type interval = call->args[order->amount]->type;
    const kp_type start = call->args[1 - order->amount]->type;
    if (interval.kind == KP_TYPE_YEAR_MONTH) {
        (void)set_body(call, start, kp_is_datetime(start) ? move_by_months : NULL, order);
    } else if (start.kind != KP_TYPE_DATE) {
        const bool moves = kp_is_timestamp(start) || kp_is_string(start);
        (void)set_body(call, start, moves ? move_by_time : NULL, order);
    } else if (interval.last_field == KP_DAY) {
        (void)set_body(call, start, move_by_days, order);
    } else {
        (void)set_body(call, KP_TYPE(TIMESTAMP), move_by_time, order);
    }
}

static kp_status bind_difference(kp_resolver *resolver, kp_expr *call, kp_type type) {
    KP_TRY(kp_expect(resolver, call, &call->args[0], type));
    KP_TRY(kp_expect(resolver, call, &call->args[1], type));
    return set_body(call, kp_interval_type(KP_DAY, kp_is_timestamp(type) ? KP_SECOND : KP_DAY),
                    combine, &subtracting);
}

static bool can_be_datetime(kp_type type) {
    return kp_is_datetime(type) || kp_is_string(type) || type.kind == KP_TYPE_NULL;
}

static kp_status bind_sum(kp_resolver *resolver, kp_expr *call, const char *operation) {
    const operands *order = operation[0] == '-' ? &subtracting : &adding;
    const bool subtracts = order->sign < 0;
    kp_type both;
    KP_TRY(pair_intervals(resolver, call, &both));
    if (kp_is_interval(both)) {
        return set_body(call, both, combine, order);
    }
    const kp_type a = call->args[0]->type;
    const kp_type b = call->args[1]->type;
    call->body = NULL;
    if (kp_is_interval(b) || (kp_is_interval(a) && !subtracts)) {
        bind_move(call, kp_is_interval(b) ? order : &adding_to_right);
    } else if (subtracts && can_be_datetime(a) && can_be_datetime(b) &&
               (a.kind != KP_TYPE_DATE || b.kind != KP_TYPE_NULL)) {
        return bind_difference(resolver, call,
                               kp_is_timestamp(a) || kp_is_timestamp(b) ? KP_TYPE(TIMESTAMP)
                                                                        : KP_TYPE(DATE));
    } else if (a.kind == KP_TYPE_DATE && !kp_is_string(b)) {
        return kp_bind_day_count(resolver, call, 1, order->sign);
    } else if (b.kind == KP_TYPE_DATE && !kp_is_string(a) && !subtracts) {
        return kp_bind_day_count(resolver, call, 0, 1);
    }
    return call->body != NULL
               ? KP_OK
               : reject_operands(resolver, call, operation,
                                 "move a date or a timestamp by an interval, as in ts + INTERVAL 1 "
                                 "DAY");
}

static kp_status divided_by_zero(kp_evaluation *run, const kp_expr *call) {
    return KP_RAISE(run, call,
                    "an interval is divided by zero; use nullif(divisor, 0) to get NULL");
}

static kp_status scale(kp_evaluation *run, const kp_expr *call, const kp_value *args, bool divides,
                       kp_value *result) {
    const size_t side = ((const operands *)call->prepared)->amount;
    const kp_type *type = &call->args[side]->type;
    const kp_int128 interval = kp_number_of(&call->type, args[1 - side]);
    if (kp_is_floating(*type)) {
        const double by = args[side].real;
        if (divides && by == 0) {
            return divided_by_zero(run, call);
        }
        const double exact = divides ? (double)interval / by : (double)interval * by;
        const double scaled = round(exact);
        kp_note_cut(run->input, scaled != exact);
        return fabs(scaled) <= 0x1p100 ? kp_temporal_result(run, call, (kp_int128)scaled, result)
                                       : kp_temporal_overflow(run, call);
    }
    const bool is_decimal = type->kind == KP_TYPE_DECIMAL;
    const kp_int128 by = is_decimal ? args[side].decimal : args[side].integer;
    const kp_int128 unit = kp_power_of_ten(is_decimal ? type->scale : 0);
    if (divides && by == 0) {
        return divided_by_zero(run, call);
    }
    const kp_int128 numerator = divides ? unit : by;
    const kp_int128 denominator = divides ? by : unit;
    const kp_int128 scaled = kp_scale_rounded(interval, numerator, denominator);
    kp_note_cut(run->input,
                kp_scale_rounded(kp_nanos_of((int64_t)interval, 0), numerator, denominator) %
                        KP_NANOS_PER_MICRO !=
                    0);
    return kp_temporal_result(run, call, scaled, result);
}

static kp_status multiply(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    return scale(run, call, args, false, result);
}

static kp_status divide(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                        kp_value *result) {
    return scale(run, call, args, true, result);
}

static kp_status bind_scaling(kp_resolver *resolver, kp_expr *call, const char *operation) {
    const bool divides = operation[0] == '/';
    const operands *order =
        divides || kp_is_interval(call->args[0]->type) ? &adding : &adding_to_right;
    kp_type interval = call->args[1 - order->amount]->type;
    if (!kp_is_interval(interval) || kp_is_interval(call->args[order->amount]->type)) {
        return reject_operands(resolver, call, operation,
                               "scale an interval by a number, or use DIV between two intervals");
    }
    KP_TRY(kp_expect_number(resolver, call, &call->args[order->amount]));
    const bool may_round = divides || !kp_is_integral(call->args[order->amount]->type);
    if (may_round && interval.kind == KP_TYPE_DAY_TIME && kp_expr_is_constant(call->args[0]) &&
        kp_expr_is_constant(call->args[1]) && kp_asks_for_exact_reading(resolver)) {
        interval = kp_in_nanoseconds(interval);
        KP_TRY(kp_convert(resolver, &call->args[1 - order->amount], interval));
    }
    return set_body(call, kp_with_all_fields(interval), divides ? divide : multiply, order);
}

static kp_status quotient(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const kp_type *type = &call->args[0]->type;
    const kp_int128 divisor = kp_number_of(type, args[1]);
    if (divisor == 0) {
        return divided_by_zero(run, call);
    }
    /* Spark looks for overflow only in a quotient of bigints. */
    result->integer = (int64_t)(kp_number_of(type, args[0]) / divisor);
    if (type->kind == KP_TYPE_YEAR_MONTH) {
        result->integer = (int32_t)result->integer;
    }
    return KP_OK;
}

static kp_status bind_quotient(kp_resolver *resolver, kp_expr *call) {
    kp_type both;
    KP_TRY(pair_intervals(resolver, call, &both));
    return kp_is_interval(both)
               ? set_body(call, KP_TYPE(BIGINT), quotient, NULL)
               : reject_operands(resolver, call, "DIV", "divide two intervals of one kind");
}

static kp_status apply_sign(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    const operands *order = call->prepared;
    const kp_int128 value = kp_number_of(&call->type, args[0]);
    const int sign = order != NULL ? order->sign : KP_ORDER(value, 0);
    return kp_temporal_result(run, call, value * sign, result);
}

/* As move_by_time, with every digit. */
static kp_status move_text(kp_resolver *resolver, kp_expr *call, kp_expr **text,
                           const char *operation) {
    kp_expr *moved = NULL;
    KP_TRY(kp_convert(resolver, text, kp_in_nanoseconds(KP_TYPE(TIMESTAMP))));
    KP_TRY(kp_make_call(resolver, call, operation, call->args, 2, &moved));
    return kp_rewrite(resolver, call, "string", &moved, 1);
}

kp_status kp_bind_temporal_arithmetic(kp_resolver *resolver, kp_expr *call, const char *operation) {
    if (call->count == 1) {
        if (!kp_is_interval(call->args[0]->type)) {
            return kp_reject_argument(resolver, call, call->args[0], "a number or an interval");
        }
        return set_body(call, call->args[0]->type, apply_sign,
                        strcmp(operation, "negative") == 0   ? &subtracting
                        : strcmp(operation, "positive") == 0 ? &adding
                                                             : NULL);
    }
    if (strcmp(operation, "+") != 0 && strcmp(operation, "-") != 0) {
        KP_TRY(kp_cut_intervals(resolver, call));
        return strcmp(operation, "div") == 0 ? bind_quotient(resolver, call)
                                             : bind_scaling(resolver, call, operation);
    }
    const size_t side = kp_is_interval(call->args[0]->type);
    const kp_type amount = call->args[1 - side]->type;
    if (kp_is_string(call->args[side]->type) && amount.kind == KP_TYPE_DAY_TIME &&
        (kp_may_spell_nanoseconds(call->args[side]) || kp_counts_nanoseconds(amount)) &&
        kp_asks_for_exact_reading(resolver)) {
        return move_text(resolver, call, &call->args[side], operation);
    }
    KP_TRY(kp_cut_nanoseconds(resolver, call));
    KP_TRY(bind_sum(resolver, call, operation));
    return kp_keep_nanoseconds(resolver, call, operation[0] == '-' ? -1 : 1);
}

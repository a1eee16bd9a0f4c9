/* The clock, and dates and timestamps as counts since 1970. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"
#include "expr/values/temporal.h"
#include "value/decimal.h"
#include "value/integer.h"

#include <math.h>

static kp_status bind_clock(kp_resolver *resolver, kp_expr *call) {
    kp_value now = {.integer = resolver->input->now};
    resolver->input->reads_clock |= call->type.kind != KP_TYPE_STRING;
    if (call->type.kind == KP_TYPE_DATE) {
        now.integer = kp_moment_of(now.integer).days;
    } else if (call->type.kind == KP_TYPE_STRING) {
        now.text = kp_text_of("UTC");
    }
    kp_expr *literal = NULL;
    KP_TRY(kp_make_literal(resolver, call, call->type, now, &literal));
    *call = *literal;
    call->is_folded = true;
    return KP_OK;
}

/* The unit that ends the function's name, in microseconds; days are counted as they are stored. */
static kp_status bind_unit(kp_resolver *resolver, kp_expr *call) {
    (void)resolver;
    static const int64_t sizes[] = {KP_MICROS_PER_SECOND, 1000, 1};
    call->prepared = kp_ends_with(call->name, "seconds")  ? &sizes[0]
                     : kp_ends_with(call->name, "millis") ? &sizes[1]
                                                          : &sizes[2];
    return KP_OK;
}

static kp_status bind_seconds(kp_resolver *resolver, kp_expr *call) {
    if (call->args[0]->type.kind == KP_TYPE_STRING) {
        return kp_reject_argument(resolver, call, call->args[0], "a number");
    }
    KP_TRY(kp_expect_number(resolver, call, &call->args[0]));
    KP_TRY(kp_mind_seconds(resolver, call, call->args[0]));
    return bind_unit(resolver, call);
}

static kp_status bind_count(kp_resolver *resolver, kp_expr *call) {
    const kp_type wanted = kp_expr_calls(call, "unix_date") ? KP_TYPE(DATE) : KP_TYPE(TIMESTAMP);
    KP_TRY(kp_expect_exactly(resolver, call, &call->args[0], wanted));
    return bind_unit(resolver, call);
}

static kp_status to_count(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    (void)run;
    result->integer = kp_floor_divide(args[0].integer, *(const int64_t *)call->prepared);
    return KP_OK;
}

static kp_status from_count(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                            kp_value *result) {
    const int64_t unit = *(const int64_t *)call->prepared;
    const kp_type type = call->args[0]->type;
    if (kp_is_floating(type)) {
        result->is_null = !isfinite(args[0].real);
        result->integer = kp_saturated_bigint(args[0].real * (double)unit);
        return KP_OK;
    }
    if (type.kind != KP_TYPE_DECIMAL) {
        return kp_temporal_result(run, call, (kp_int128)args[0].integer * unit, result);
    }
    if (args[0].decimal % kp_power_of_ten(KP_MAX(type.scale - 6, 0)) != 0) {
        return KP_RAISE(run, call, "%s is finer than a microsecond; round it to 6 places",
                        kp_show(run, type, args[0]));
    }
    const kp_type micros = kp_decimal_type(KP_MOST_PRECISION, 6);
    kp_int128 count = 0;
    return kp_decimal_rescale(args[0].decimal, type.scale, &micros, &count)
               ? kp_temporal_result(run, call, count, result)
               : kp_temporal_overflow(run, call);
}

static const kp_function functions[] = {
    {"current_date curdate", "-> date", "Today in UTC, as of the start of the run.",
     "current_date() > DATE '2024-01-01'", .bind = bind_clock},
    {"current_timestamp now", "-> timestamp", "The start of the run.",
     "now() = current_timestamp()", .bind = bind_clock},
    {"localtimestamp", "-> timestamp_ntz", "The start of the run, without a zone.",
     "localtimestamp() = now()", .bind = bind_clock},
    {"current_timezone", "-> string", "Always UTC.", "current_timezone() = 'UTC'",
     .bind = bind_clock},
    {"unix_date", "any day -> int", "The days since 1970-01-01.",
     "unix_date(DATE '1970-01-03') = 2", .body = to_count, .bind = bind_count},
    {"unix_seconds", "any time -> bigint", "The whole seconds since 1970.",
     "unix_seconds(TIMESTAMP '1970-01-01 00:01:00') = 60", .body = to_count, .bind = bind_count},
    {"unix_millis", "any time -> bigint", "The whole milliseconds since 1970.",
     "unix_millis(TIMESTAMP '1970-01-01 00:00:01') = 1000", .body = to_count, .bind = bind_count},
    {"unix_micros", "any time -> bigint", "The microseconds since 1970.",
     "unix_micros(TIMESTAMP '1970-01-01 00:00:01') = 1e6", .body = to_count, .bind = bind_count},
    {"date_from_unix_date", "int days -> date", "The date so many days after 1970-01-01.",
     "date_from_unix_date(2) = DATE '1970-01-03'", .body = from_count, .bind = bind_unit},
    {"timestamp_seconds", "any seconds -> timestamp", "The time so many seconds into 1970.",
     "timestamp_seconds(1.5) = TIMESTAMP '1970-01-01 00:00:01.5'", .body = from_count,
     .bind = bind_seconds},
    {"timestamp_millis", "integral milliseconds -> timestamp", "Likewise, from milliseconds.",
     "timestamp_millis(1500) = timestamp_seconds(1.5)", .body = from_count, .bind = bind_unit},
    {"timestamp_micros", "integral microseconds -> timestamp", "Likewise, from microseconds.",
     "timestamp_micros(1000) = timestamp_millis(1)", .body = from_count, .bind = bind_unit},
};

const kp_family kp_epochs_family = KP_FAMILY("Dates and times", functions);

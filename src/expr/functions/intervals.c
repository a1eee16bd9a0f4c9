/* Making intervals. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "expr/nanoseconds.h"
#include "expr/values/interval_text.h"
#include "expr/values/temporal.h"

static kp_status literal_value(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    (void)run;
    (void)args;
    result->integer = *(const int64_t *)call->prepared;
    return KP_OK;
}

static bool has_letter(kp_text text) {
    for (size_t index = 0; index < text.size; index++) {
        if ((text.data[index] | 0x20) >= 'a' && (text.data[index] | 0x20) <= 'z') {
            return true;
        }
    }
    return false;
}

static kp_status read_units(kp_resolver *resolver, kp_expr *call, int64_t *value) {
    kp_buffer joined = {0};
    const char *fault = NULL;
    for (size_t index = 0; index < call->count; index++) {
        const kp_text part = call->args[index]->value.text;
        if (call->count > 1 && index % 2 == 0 && has_letter(part)) {
            fault = "write only a number before each unit";
        }
        kp_buffer_append(&joined, part.data, part.size);
        kp_buffer_add_byte(&joined, ' ');
    }
    if (fault == NULL) {
        fault = kp_parse_interval_units(kp_buffer_text(&joined), &call->type, value);
    }
    const bool failed = joined.failed;
    kp_buffer_free(&joined);
    KP_TRY_ALLOC(!failed, resolver->error);
    return fault == NULL ? KP_OK : KP_REJECT(resolver, call, "this is no interval; %s", fault);
}

static kp_status bind_literal(kp_resolver *resolver, kp_expr *call) {
    for (size_t index = 0; index < call->count; index++) {
        if (!kp_expr_is_constant(call->args[index])) {
            return KP_REJECT(resolver, call->args[index],
                             "an interval is written with constants; multiply one, as in n * "
                             "INTERVAL 1 DAY");
        }
        KP_TRY(kp_mind_seconds(resolver, call, call->args[index]));
    }
    int64_t *value = KP_NEW(resolver->arena, int64_t, 1);
    KP_TRY_ALLOC(value, resolver->error);
    call->prepared = value;
    if (call->count != 2 || !kp_read_interval_type(call->args[1]->value.text, &call->type) ||
        call->type.first_field == call->type.last_field) {
        return read_units(resolver, call, value);
    }
    return kp_parse_interval(call->args[0]->value.text, &call->type, value)
               ? KP_OK
               : KP_REJECT(resolver, call,
                           "this is no %s; write just its fields, each within its range, as in "
                           "'1-6' YEAR TO MONTH or '2 12:30:00' DAY TO SECOND",
                           kp_type_name(resolver->arena, call->type));
}

static kp_status make_interval(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                               kp_value *result) {
    for (size_t index = 0; index < call->count; index++) {
        const kp_interval_field field = call->type.first_field + (kp_interval_field)index;
        const kp_int128 term = field >= KP_SECOND
                                   ? args[index].decimal
                                   : (kp_int128)args[index].integer * kp_field_size(field);
        if (!kp_temporal_fits(term, call->type.kind)) {
            return kp_temporal_overflow(run, call);
        }
        KP_TRY(kp_temporal_result(run, call, result->integer + term, result));
    }
    return KP_OK;
}

static kp_status bind_day_time(kp_resolver *resolver, kp_expr *call) {
    call->type = kp_interval_type(KP_DAY, KP_SECOND);
    KP_TRY(call->count < 4 ? KP_OK : kp_mind_seconds(resolver, call, call->args[3]));
    return call->count < 4 ? KP_OK
                           : kp_expect(resolver, call, &call->args[3], kp_decimal_type(18, 6));
}

static kp_status bind_year_month(kp_resolver *resolver, kp_expr *call) {
    (void)resolver;
    call->type = kp_interval_type(KP_YEAR, KP_MONTH);
    return KP_OK;
}

static const kp_function functions[] = {
    {"interval", "string first, string... more -> interval", "An interval literal.",
     "INTERVAL 1 DAY = INTERVAL '24' HOUR", literal_value, bind_literal, KP_OPERATOR},
    {"make_dt_interval",
     "int? days, int? hours, int? minutes, any? seconds -> interval day to second",
     "An interval of so much time.", "make_dt_interval(1, 12) = INTERVAL 36 HOURS", make_interval,
     bind_day_time, 0},
    {"make_ym_interval", "int? years, int? months -> interval year to month",
     "An interval of so many years and months.", "make_ym_interval(1, 6) = INTERVAL 18 MONTHS",
     make_interval, bind_year_month, 0},
};

const kp_family kp_intervals_family = KP_FAMILY("Dates and times", functions);

#include "expr/nanoseconds.h"

#include "expr/coerce.h"
#include "expr/values/temporal.h"
#include "value/datetime_text.h"
#include "value/decimal.h"
#include "value/widen.h"

#include <math.h>

static void to_microseconds(kp_type *type, const void *context) {
    (void)context;
    *type = kp_in_microseconds(*type);
}

kp_status kp_cut_type(kp_resolver *resolver, kp_type *type) {
    KP_TRY_ALLOC(kp_type_map(type, to_microseconds, NULL, resolver->arena), resolver->error);
    return KP_OK;
}

kp_status kp_cut_nanoseconds(kp_resolver *resolver, kp_expr *call) {
    for (size_t index = 0; index < call->count; index++) {
        kp_type type = call->args[index]->type;
        KP_TRY(kp_cut_type(resolver, &type));
        KP_TRY(kp_convert(resolver, &call->args[index], type));
    }
    return KP_OK;
}

bool kp_asks_for_exact_reading(kp_resolver *resolver) {
    const bool keeps = (resolver->input->source->container->readings & KP_READING_NANOSECONDS) != 0;
    resolver->input->minds_nanoseconds = !keeps;
    return keeps;
}

kp_status kp_cut_intervals(kp_resolver *resolver, kp_expr *call) {
    bool has_any = false;
    for (size_t index = 0; index < call->count; index++) {
        has_any |= kp_counts_nanoseconds(call->args[index]->type);
    }
    if (!has_any || !kp_asks_for_exact_reading(resolver)) {
        return kp_cut_nanoseconds(resolver, call);
    }
    for (size_t index = 0; index < call->count; index++) {
        kp_expr **arg = &call->args[index];
        KP_TRY(kp_convert(resolver, arg, kp_in_nanoseconds((*arg)->type)));
    }
    return KP_OK;
}

bool kp_may_spell_nanoseconds(const kp_expr *expr) {
    return expr->kind == KP_EXPR_LITERAL && kp_is_string(expr->type)
               ? !expr->value.is_null && kp_nanoseconds_in(expr->value.text) != 0
               : kp_type_any(expr->type, kp_is_string);
}

static bool is_finer_than_millionths(const kp_expr *constant) {
    const kp_value value = constant->value;
    if (kp_is_floating(constant->type)) {
        const double rounded = round(value.real * 1e6) / 1e6;
        return isfinite(rounded) &&
               (constant->type.kind == KP_TYPE_FLOAT ? (float)rounded : rounded) != value.real;
    }
    return constant->type.kind == KP_TYPE_DECIMAL
               ? value.decimal % kp_power_of_ten(KP_MAX(constant->type.scale - 6, 0)) != 0
               : kp_is_string(constant->type) && kp_may_spell_nanoseconds(constant);
}

kp_status kp_mind_seconds(kp_resolver *resolver, const kp_expr *at, const kp_expr *seconds) {
    if (!kp_expr_is_constant(seconds) || !is_finer_than_millionths(seconds)) {
        return KP_OK;
    }
    kp_note_cut(resolver->input, 1);
    return kp_asks_for_exact_reading(resolver)
               ? KP_REJECT(resolver, at, "write its seconds with at most six decimals")
               : KP_OK;
}

static bool is_cut_timestamp(kp_type type) {
    return kp_is_timestamp(type) && !kp_counts_nanoseconds(type);
}

static void widen_timestamp(kp_type *type, const void *context) {
    (void)context;
    *type = kp_is_timestamp(*type) ? kp_in_nanoseconds(*type) : *type;
}

kp_status kp_type_for_spelt_times(kp_resolver *resolver, kp_type *type) {
    if (kp_type_any(*type, is_cut_timestamp) && kp_asks_for_exact_reading(resolver)) {
        KP_TRY_ALLOC(kp_type_map(type, widen_timestamp, NULL, resolver->arena), resolver->error);
    }
    return KP_OK;
}

kp_status kp_doubt_nanoseconds(const kp_expr_input *input, kp_error *error) {
    if (!input->minds_nanoseconds || !input->cut_nanoseconds) {
        return KP_OK;
    }
    const kp_container other = kp_with_reading(input->source->container, KP_READING_NANOSECONDS);
    const kp_doubt doubt = {input->columns.count > 0 ? input->columns.items[0]->name : NULL,
                            .other = &other, .reading = "nanoseconds"};
    return kp_doubts_add(input->source->setup.doubts, doubt, error,
                         "the filter turns on nanoseconds, which Spark cuts from text, constants "
                         "and intervals; to count them, give --type COLUMN=timestamp and compare "
                         "the column itself, or cut them with date_trunc('microsecond', ...) "
                         "and write constants with at most six decimals");
}

bool kp_was_cut(kp_resolver *resolver, const kp_expr *expr) {
    const kp_expr *first = expr;
    while (first->uncut != NULL) {
        first = first->uncut;
    }
    return first != expr &&
           (first->type.kind != KP_TYPE_STRING ||
            (kp_may_spell_nanoseconds(first) && kp_asks_for_exact_reading(resolver)));
}

static kp_status add_back(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                          kp_value *result) {
    const kp_whole_call *whole = call->prepared;
    kp_value cut[KP_MOST_MOVED_ARGUMENTS];
    int64_t rest = 0;
    for (size_t index = 0; index < call->count; index++) {
        cut[index] = args[index];
        const int nanos = kp_cut_value(&call->args[index]->type, &cut[index]);
        rest += index + 1 == call->count ? nanos * whole->last_sign : nanos;
    }
    KP_TRY(whole->call.body(run, &whole->call, cut, result));
    result->decimal = kp_nanos_of(result->integer, rest);
    return KP_OK;
}

const kp_whole_call *kp_whole_call_of(const kp_expr *expr) {
    return expr->kind == KP_EXPR_CALL && expr->body == add_back ? expr->prepared : NULL;
}

kp_status kp_keep_nanoseconds(kp_resolver *resolver, kp_expr *call, int last_sign) {
    bool was_cut = false;
    for (size_t index = 0; index < call->count; index++) {
        was_cut |= kp_was_cut(resolver, call->args[index]);
    }
    if (!was_cut || !kp_may_count_nanoseconds(call->type)) {
        return KP_OK;
    }
    kp_whole_call *whole = KP_NEW(resolver->arena, kp_whole_call, 1);
    kp_expr **args = KP_COPY(resolver->arena, call->args, call->count, 0);
    KP_TRY_ALLOC(whole && args, resolver->error);
    *whole = (kp_whole_call){*call, last_sign};
    for (size_t index = 0; index < call->count; index++) {
        if (args[index]->uncut != NULL) {
            KP_TRY(kp_convert(resolver, &args[index], kp_in_nanoseconds(args[index]->type)));
        }
    }
    call->args = args;
    call->type = kp_in_nanoseconds(call->type);
    call->body = add_back;
    call->prepared = whole;
    return KP_OK;
}

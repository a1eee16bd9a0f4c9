/* Rounding. A float or a double is rounded as the decimal that it is written as. */
#include "expr/coerce.h"
#include "expr/functions/families.h"
#include "value/decimal.h"
#include "value/integer.h"
#include "value/real_text.h"

#include <math.h>

/* Java would work out a power of ten with this many digits, and soon gives up or never ends. */
enum { MOST_PLACES = 10000 };

static int64_t places_of(const kp_expr *call) {
    return call->count > 1 ? call->args[1]->value.integer : 0;
}

static double round_real(double value, int64_t places, kp_rounding rounding, kp_type_kind kind) {
    if (!isfinite(value)) {
        return value;
    }
    const kp_digits digits = kp_real_digits(value, KP_TYPE_DOUBLE);
    if (digits.scale <= places) {
        return value == 0 ? 0 : value;
    }
    return kp_decimal_to_real(kp_drop_digits(digits.unscaled, digits.scale - places, rounding),
                              places, kind);
}

static kp_status round_number(kp_evaluation *run, const kp_expr *call, kp_value value,
                              kp_rounding rounding, kp_value *result) {
    const kp_type *from = &call->args[0]->type;
    if (kp_is_floating(*from)) {
        result->real = round_real(value.real, places_of(call), rounding, from->kind);
        return KP_OK;
    }
    const bool is_decimal = from->kind == KP_TYPE_DECIMAL;
    const int scale = is_decimal ? from->scale : 0;
    const int64_t places = KP_MIN(places_of(call), scale);
    const kp_int128 kept =
        kp_drop_digits(is_decimal ? value.decimal : value.integer, scale - places, rounding);
    const kp_type exact_type = is_decimal ? call->type : kp_decimal_type(KP_MOST_PRECISION, 0);
    kp_int128 rounded = 0;
    if (!kp_decimal_rescale(kept, places, &exact_type, &rounded) ||
        (!is_decimal && !kp_integer_fits(rounded, from->kind))) {
        return KP_RAISE(run, call, "%s overflows %s when it is rounded; cast it to a wider type",
                        kp_show(run, *from, value), kp_type_name(&run->arena, call->type));
    }
    *result = is_decimal ? (kp_value){.decimal = rounded} : (kp_value){.integer = (int64_t)rounded};
    return KP_OK;
}

static kp_status half_up(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                         kp_value *result) {
    return round_number(run, call, args[0], KP_HALF_UP, result);
}

static kp_status half_even(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                           kp_value *result) {
    return round_number(run, call, args[0], KP_HALF_EVEN, result);
}

static kp_status down(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                      kp_value *result) {
    if (call->args[0]->type.kind != KP_TYPE_DOUBLE) {
        return round_number(run, call, args[0], KP_FLOOR, result);
    }
    result->integer = kp_saturated_bigint(floor(args[0].real));
    return KP_OK;
}

static kp_status up(kp_evaluation *run, const kp_expr *call, const kp_value *args,
                    kp_value *result) {
    if (call->args[0]->type.kind != KP_TYPE_DOUBLE) {
        return round_number(run, call, args[0], KP_CEILING, result);
    }
    result->integer = kp_saturated_bigint(ceil(args[0].real));
    return KP_OK;
}

/* With one more digit before the point, as 9.9 may become 10. */
static kp_type rounded_type(kp_type from, int places) {
    const int scale = KP_MAX(KP_MIN(from.scale, places), 0);
    const int whole = KP_MAX(from.precision - from.scale, -places) + 1;
    return kp_decimal_type(KP_MIN(whole + scale, KP_MOST_PRECISION), scale);
}

static kp_status bind_round(kp_resolver *resolver, kp_expr *call) {
    if (call->count > 1 && call->args[1]->kind != KP_EXPR_LITERAL) {
        return KP_REJECT(resolver, call->args[1],
                         "%s needs the same number of places for every row; give a constant",
                         call->name);
    }
    const int64_t places = places_of(call);
    if (places < -MOST_PLACES || places > MOST_PLACES) {
        return KP_REJECT(resolver, call->args[1], "%s takes from -%d to %d places; give fewer",
                         call->name, MOST_PLACES, MOST_PLACES);
    }
    const kp_type from = call->args[0]->type;
    call->type = from.kind == KP_TYPE_DECIMAL ? rounded_type(from, (int)places) : from;
    return KP_OK;
}

static kp_type decimal_for(kp_type type) {
    switch (type.kind) {
    case KP_TYPE_FLOAT:
        return kp_decimal_type(14, 7);
    case KP_TYPE_DOUBLE:
        return kp_decimal_type(30, 15);
    case KP_TYPE_STRING:
    case KP_TYPE_NULL:
        return kp_decimal_type(KP_MOST_PRECISION, 18);
    default:
        return kp_as_decimal(&(kp_expr){.kind = KP_EXPR_COLUMN, .type = type});
    }
}

/* With a number of places, floor and ceil work on decimals only. */
static kp_status bind_bound_with_places(kp_resolver *resolver, kp_expr *call) {
    if (call->args[1]->type.kind != KP_TYPE_INT || !kp_expr_is_constant(call->args[1])) {
        return KP_REJECT(resolver, call->args[1],
                         "%s needs a constant int for its places; write one, such as 2",
                         call->name);
    }
    const kp_type_kind kind = call->args[0]->type.kind;
    if (kind != KP_TYPE_STRING && kind != KP_TYPE_NULL) {
        KP_TRY(kp_expect_number(resolver, call, &call->args[0]));
    }
    KP_TRY(kp_convert(resolver, &call->args[0], decimal_for(call->args[0]->type)));
    return bind_round(resolver, call);
}

static kp_status bind_bound(kp_resolver *resolver, kp_expr *call) {
    if (call->count > 1) {
        return bind_bound_with_places(resolver, call);
    }
    KP_TRY(kp_expect_number(resolver, call, &call->args[0]));
    const kp_type from = call->args[0]->type;
    if (from.kind == KP_TYPE_DECIMAL) {
        call->type = from.scale == 0 ? from : rounded_type(from, 0);
        return KP_OK;
    }
    call->type = KP_TYPE(BIGINT);
    return kp_convert(resolver, &call->args[0],
                      kp_is_floating(from) ? KP_TYPE(DOUBLE) : call->type);
}

static const kp_function functions[] = {
    {"round", "number value, int? places -> number",
     "Rounded to a constant number of places, 0 unless given; a half goes away from zero.",
     "round(2.345, 2) = 2.35", half_up, bind_round, 0},
    {"bround", "number value, int? places -> number",
     "As `round`, but a half goes to the even neighbour.", "bround(2.5) = 2", half_even, bind_round,
     0},
    {"floor", "any value, any? places -> number",
     "Rounded down, to an integer or to a constant number of places.", "floor(-0.1) = -1", down,
     bind_bound, 0},
    {"ceil ceiling", "any value, any? places -> number",
     "Rounded up, to an integer or to a constant number of places.", "ceil(3.141, 2) = 3.15", up,
     bind_bound, 0},
};

const kp_family kp_rounding_family = KP_FAMILY("Numbers", functions);

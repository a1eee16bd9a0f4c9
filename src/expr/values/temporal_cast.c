#include "expr/values/temporal_cast.h"

#include "expr/resolve.h"
#include "expr/values/cast.h"
#include "expr/values/interval_text.h"
#include "expr/values/temporal.h"
#include "expr/values/zone_move.h"
#include "value/datetime_text.h"
#include "value/decimal.h"
#include "value/integer.h"

#include <math.h>

/* One value on its way. */
typedef struct cast {
    kp_evaluation *run;
    const kp_expr *at;
    const kp_type *from;
    const kp_type *to;
    const kp_value *value; /* in microseconds, where `from` counts nanoseconds */
    int nanos;             /* that it then lacks */
} cast;

static const char *shown(const cast *c) {
    return kp_show(c->run, kp_in_microseconds(*c->from), *c->value);
}

static kp_status out_of_range(const cast *c) {
    return KP_RAISE(c->run, c->at, "%s is out of range for %s; use try_cast to take it as NULL",
                    shown(c), kp_type_name(&c->run->arena, *c->to));
}

static kp_status finish(const cast *c, kp_int128 value, kp_value *result) {
    result->integer = (int64_t)value;
    return kp_temporal_fits(value, c->to->kind) ? KP_OK : out_of_range(c);
}

static kp_status malformed(const cast *c, const char *remedy) {
    return KP_RAISE(c->run, c->at, "%s is not a valid %s; %s, or use try_cast to take it as NULL",
                    shown(c), kp_type_name(&c->run->arena, *c->to), remedy);
}

static kp_status from_text(const cast *c, kp_value *result) {
    const kp_text text = c->value->text;
    if (kp_is_interval(*c->to)) {
        return kp_parse_interval(text, c->to, &result->integer)
                   ? KP_OK
                   : malformed(c, "write just its fields, as in '1-6' or '2 12:30:00'");
    }
    if (c->to->kind == KP_TYPE_DATE) {
        return kp_parse_date(text, &result->integer)
                   ? KP_OK
                   : malformed(c, "write it as yyyy-MM-dd, give to_date a pattern");
    }
    switch (kp_read_timestamp(text, c->to->kind == KP_TYPE_TIMESTAMP, &result->integer)) {
    case KP_READ:
        return KP_OK;
    case KP_TIME_ALONE:
        return KP_DECLINE(c->run, c->at,
                          "%s is a time without a date, which Spark takes from the clock; put a "
                          "date before it",
                          shown(c));
    case KP_ZONE_IN_DOUBT:
        return kp_zone_decline(c->run, c->at, text);
    default:
        return malformed(c, "write it as yyyy-MM-dd HH:mm:ss, give to_timestamp a pattern");
    }
}

static kp_status to_text(const cast *c, kp_value *result) {
    kp_buffer *out = kp_text_begin(c->run);
    if (kp_is_interval(*c->from)) {
        kp_interval_add_text(out, c->from, c->value->integer, c->nanos);
    } else if (c->from->kind == KP_TYPE_DATE) {
        kp_date_add_text(out, c->value->integer);
    } else {
        kp_timestamp_add_text(out, c->value->integer, c->nanos);
    }
    return kp_text_end(c->run, c->at, result);
}

static kp_status seconds_to_timestamp(const cast *c, kp_value *result) {
    if (kp_is_floating(*c->from)) {
        const double micros = c->value->real * 1e6;
        result->integer = kp_saturated_bigint(micros);
        return fabs(micros) <= 0x1p63 ? KP_OK : out_of_range(c);
    }
    if (kp_is_integral(*c->from)) {
        /* Here alone Spark stops at the end of the range. */
        if (__builtin_mul_overflow(c->value->integer, KP_MICROS_PER_SECOND, &result->integer)) {
            result->integer = c->value->integer < 0 ? INT64_MIN : INT64_MAX;
        }
        return KP_OK;
    }
    const int scale = c->from->scale;
    const kp_int128 kept = c->value->decimal / kp_power_of_ten(KP_MAX(scale - 6, 0));
    if (__builtin_mul_overflow(kept, kp_power_of_ten(KP_MAX(6 - scale, 0)), &result->integer)) {
        return KP_DECLINE(c->run, c->at,
                          "%s seconds are out of range for timestamp, where Spark wraps around; "
                          "use timestamp_millis or timestamp_micros for smaller units",
                          shown(c));
    }
    return KP_OK;
}

static kp_status number_to_interval(const cast *c, kp_value *result) {
    const int64_t unit = kp_field_size(c->to->last_field);
    return finish(c,
                  kp_is_integral(*c->from)
                      ? (kp_int128)c->value->integer * unit
                      : kp_scale_rounded(unit, c->value->decimal, kp_power_of_ten(c->from->scale)),
                  result);
}

/* Seconds since 1970, or a count of an interval's last field. */
static kp_status to_number(const cast *c, kp_value *result) {
    const int64_t value = c->value->integer;
    const bool keeps_fraction = !kp_is_integral(*c->to);
    kp_type type = KP_TYPE(BIGINT);
    kp_value number = {0};
    if (!kp_is_interval(*c->from) && keeps_fraction) {
        type = KP_TYPE(DOUBLE);
        number.real = (double)value / 1e6 + c->nanos / 1e9;
    } else if (!kp_is_interval(*c->from)) {
        number.integer = kp_floor_divide(value, KP_MICROS_PER_SECOND);
    } else if (c->from->last_field == KP_SECOND && keeps_fraction) {
        type = kp_decimal_type(22, 9);
        number.decimal = kp_nanos_of(value, c->nanos);
    } else {
        number.integer = value / kp_field_size(c->from->last_field);
    }
    return kp_cast(c->run, c->at, &type, c->to, &number, result);
}

static kp_status cast_whole(const cast *c, kp_value *result) {
    const kp_type *from = c->from;
    const kp_type *to = c->to;
    if (kp_is_string(*from)) {
        return from_text(c, result);
    }
    if (kp_is_string(*to)) {
        return to_text(c, result);
    }
    if (kp_is_number(*from)) {
        return (kp_is_interval(*to) ? number_to_interval : seconds_to_timestamp)(c, result);
    }
    if (kp_is_number(*to)) {
        return to_number(c, result);
    }
    kp_int128 converted = c->value->integer;
    if (kp_is_interval(*to) && to->last_field != KP_SECOND && !kp_type_equal(*from, *to)) {
        converted -= c->value->integer % kp_field_size(to->last_field);
    } else if (from->kind == KP_TYPE_DATE && to->kind != KP_TYPE_DATE) {
        converted *= KP_MICROS_PER_DAY;
    } else if (from->kind != KP_TYPE_DATE && to->kind == KP_TYPE_DATE) {
        converted = kp_moment_of(c->value->integer).days;
    }
    return finish(c, converted, result);
}

kp_status kp_cast_temporal(kp_evaluation *run, const kp_expr *at, const kp_type *from,
                           const kp_type *to, const kp_value *value, kp_value *result) {
    kp_value whole = *value;
    const int nanos = kp_cut_value(from, &whole);
    KP_TRY(cast_whole(&(cast){run, at, from, to, &whole, nanos}, result));
    const int rest =
        kp_is_string(*from) && kp_is_timestamp(*to) ? kp_nanoseconds_in(value->text) : nanos;
    if (kp_counts_nanoseconds(*to)) {
        result->decimal = kp_nanos_of(result->integer, rest);
    } else if (kp_may_count_nanoseconds(*to)) {
        kp_note_cut(run->input, rest);
    }
    return KP_OK;
}

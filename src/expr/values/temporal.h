/* What dates, timestamps and intervals have in common: their units and their ranges. */
#ifndef KP_EXPR_VALUES_TEMPORAL_H
#define KP_EXPR_VALUES_TEMPORAL_H

#include "expr/evaluate.h"
#include "value/calendar.h"

static inline kp_type kp_interval_type(kp_interval_field first, kp_interval_field last) {
    return (kp_type){.kind = first <= KP_MONTH ? KP_TYPE_YEAR_MONTH : KP_TYPE_DAY_TIME,
                     .first_field = first,
                     .last_field = last};
}

static inline kp_type kp_with_all_fields(kp_type interval) {
    interval.first_field = interval.kind == KP_TYPE_YEAR_MONTH ? KP_YEAR : KP_DAY;
    interval.last_field = interval.kind == KP_TYPE_YEAR_MONTH ? KP_MONTH : KP_SECOND;
    return interval;
}

/* In months or in microseconds. */
static inline int64_t kp_field_size(kp_interval_field field) {
    static const int64_t sizes[] = {
        12, 1, KP_MICROS_PER_DAY, KP_MICROS_PER_HOUR, KP_MICROS_PER_MINUTE, KP_MICROS_PER_SECOND};
    return sizes[field];
}

/* Makes microseconds of a value whose type counts nanoseconds, and returns those that are left. A
 * timestamp is cut toward the past, and an interval toward zero. Other values stay as they are. */
int kp_cut_value(const kp_type *type, kp_value *value);

/* The other way. */
static inline kp_int128 kp_nanos_of(int64_t micros, int64_t rest) {
    return (kp_int128)micros * KP_NANOS_PER_MICRO + rest;
}

/* Days and months have 32 bits, and microseconds have 64. */
static inline bool kp_temporal_fits(kp_int128 value, kp_type_kind kind) {
    return kind == KP_TYPE_DATE || kind == KP_TYPE_YEAR_MONTH ? value == (int32_t)value
                                                              : value == (int64_t)value;
}

/* Says that the result of `at` is beyond the range of its type. Always fails. */
KP_MUST_CHECK kp_status kp_temporal_overflow(kp_evaluation *run, const kp_expr *at);

/* Makes `value` the result of `at`, if its type can hold it. */
static inline kp_status kp_temporal_result(kp_evaluation *run, const kp_expr *at, kp_int128 value,
                                           kp_value *result) {
    *result = kp_value_of_number(&at->type, value);
    const kp_int128 whole = kp_counts_nanoseconds(at->type) ? value / KP_NANOS_PER_MICRO : value;
    return kp_temporal_fits(whole, at->type.kind) ? KP_OK : kp_temporal_overflow(run, at);
}

/* `value` times `numerator` over `denominator`, which is not 0, rounded half away from zero. What
 * is beyond 100 bits comes out as some other value beyond them. */
kp_int128 kp_scale_rounded(kp_int128 value, kp_int128 numerator, kp_int128 denominator);

#endif

/* The start or the end of a period, as bytes that sort as it does, whatever its type.
 *
 *     a number      its sign and the place of its first digit; then 38 digits from that one on
 *     an instant    nothing; then its nanoseconds since 1970 */
#ifndef KP_VALUE_BOUND_H
#define KP_VALUE_BOUND_H

#include "value/value.h"

/* Numbers and instants don't compare with each other. The infinities compare with both. */
typedef enum kp_bound_kind { KP_BOUND_NUMBER, KP_BOUND_INSTANT, KP_BOUND_ENDLESS } kp_bound_kind;

typedef struct kp_bound_order {
    char bytes[18];
} kp_bound_order;

typedef struct kp_bound {
    uint8_t kind;
    kp_bound_order order;
} kp_bound;

static inline bool kp_may_be_bound(kp_type type) {
    return kp_is_string(type) || kp_is_datetime(type) || type.kind == KP_TYPE_NULL ||
           (kp_is_number(type) && !kp_is_big_decimal(type));
}

/* Of a value of such a type. False for NaN, and for text that is neither a number of up to 38
 * digits nor a date or a timestamp. */
KP_MUST_CHECK bool kp_bound_of(const kp_type *type, kp_value value, kp_bound *bound);

/* Before all others for a `sign` of -1, and after them for 1. */
kp_bound kp_endless_bound(int sign);

static inline int kp_bound_compare(const kp_bound_order *a, const kp_bound_order *b) {
    return memcmp(a->bytes, b->bytes, sizeof a->bytes);
}

#endif

/* Exact arithmetic on decimals. */
#ifndef KP_EXPR_VALUES_DECIMAL_ARITHMETIC_H
#define KP_EXPR_VALUES_DECIMAL_ARITHMETIC_H

#include "value/value.h"

/* The divisions come last. */
typedef enum kp_operation {
    KP_ADD,
    KP_SUBTRACT,
    KP_MULTIPLY,
    KP_DIVIDE,
    KP_DIVIDE_WHOLE,
    KP_REMAINDER,
    KP_POSITIVE_REMAINDER,
} kp_operation;

typedef struct kp_scaled {
    kp_int128 unscaled;
    int scale;
} kp_scaled;

kp_type kp_decimal_result_type(kp_operation operation, kp_type left, kp_type right);

/* `type` is the operation's result type, and a divisor is not zero. False on overflow. */
bool kp_decimal_compute(kp_operation operation, kp_scaled left, kp_scaled right,
                        const kp_type *type, kp_int128 *out);

#endif

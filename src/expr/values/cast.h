/* Spark's CAST in ANSI mode. A cell is cast as a string is. */
#ifndef KP_EXPR_VALUES_CAST_H
#define KP_EXPR_VALUES_CAST_H

#include "expr/evaluate.h"

bool kp_can_cast(kp_type from, kp_type to);

/* Casts a value that is not NULL, between types that can be cast. `at` gets the blame. `result`
 * comes zeroed, and is not `value`. */
KP_MUST_CHECK kp_status kp_cast(kp_evaluation *run, const kp_expr *at, const kp_type *from,
                                const kp_type *to, const kp_value *value, kp_value *result);

/* Likewise for TRY_CAST, which puts NULL in place of each member that can't be cast. */
KP_MUST_CHECK kp_status kp_try_cast(kp_evaluation *run, const kp_expr *at, const kp_type *from,
                                    const kp_type *to, const kp_value *value, kp_value *result);

#endif

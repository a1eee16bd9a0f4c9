/* Arithmetic on dates, timestamps and intervals. */
#ifndef KP_EXPR_FUNCTIONS_TEMPORAL_ARITHMETIC_H
#define KP_EXPR_FUNCTIONS_TEMPORAL_ARITHMETIC_H

#include "expr/function.h"

/* Binds a call that has an operand of one of these types, and no cell. `operation` is "+", "-",
 * "*", "/", "div", "negative", "positive" or "abs", also when the call is of a try_ function. */
KP_MUST_CHECK kp_status kp_bind_temporal_arithmetic(kp_resolver *resolver, kp_expr *call,
                                                    const char *operation);

/* Binds a call that moves a date by the days in the argument at `side`, backward if `sign` is -1.
 */
KP_MUST_CHECK kp_status kp_bind_day_count(kp_resolver *resolver, kp_expr *call, size_t side,
                                          int sign);

#endif

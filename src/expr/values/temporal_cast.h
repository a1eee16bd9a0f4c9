/* The casts from and to dates, timestamps and intervals, in UTC. */
#ifndef KP_EXPR_VALUES_TEMPORAL_CAST_H
#define KP_EXPR_VALUES_TEMPORAL_CAST_H

#include "expr/evaluate.h"

/* As kp_cast, when either type is one of these. */
KP_MUST_CHECK kp_status kp_cast_temporal(kp_evaluation *run, const kp_expr *at, const kp_type *from,
                                         const kp_type *to, const kp_value *value,
                                         kp_value *result);

#endif

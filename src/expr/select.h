/* Applying a filter that has no subquery to a batch of rows. */
#ifndef KP_EXPR_SELECT_H
#define KP_EXPR_SELECT_H

#include "expr/evaluate.h"

/* Makes `kept` those of the first `count` rows of the evaluation's columns for which the filter is
 * true. After a failure, the evaluation's `row` is the first row that fails. */
KP_MUST_CHECK kp_status kp_select_rows(kp_evaluation *run, const kp_expr *filter, size_t count,
                                       kp_mask *kept);

#endif

/* Casts of CSV cells, which name the column when a cell doesn't fit. */
#ifndef KP_EXPR_VALUES_CELL_CAST_H
#define KP_EXPR_VALUES_CELL_CAST_H

#include "expr/evaluate.h"

/* As kp_cast, for a cast whose argument is a cell. An implicit one never rounds a decimal.
 *
 * With KP_CAST_COMPARED, the last digit of a decimal only tells whether any others follow, and a
 * number that is too large becomes the largest. A timestamp takes text that is no date in any form
 * as a value that equals no date. */
KP_MUST_CHECK kp_status kp_cast_cell(kp_evaluation *run, const kp_expr *cast, const kp_value *cell,
                                     kp_value *result);

#endif

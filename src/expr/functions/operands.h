/* The types that Spark gives the two operands of an arithmetic or bitwise operator. */
#ifndef KP_EXPR_FUNCTIONS_OPERANDS_H
#define KP_EXPR_FUNCTIONS_OPERANDS_H

#include "expr/function.h"

/* Gives every argument that is a cell the type of its column. */
KP_MUST_CHECK kp_status kp_type_cell_operands(kp_resolver *resolver, kp_expr *call);

/* Converts both to one type of number, except that two decimals keep their own precision and scale.
 * Two bare NULLs become `of_nulls`. */
KP_MUST_CHECK kp_status kp_unify_operands(kp_resolver *resolver, kp_expr *call, kp_type of_nulls);

/* Rejects the call unless its first argument is an integer. */
KP_MUST_CHECK kp_status kp_require_integer_operand(kp_resolver *resolver, const kp_expr *call);

#endif

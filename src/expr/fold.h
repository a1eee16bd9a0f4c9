/* Computing a filter's constant parts once, before any row is read. */
#ifndef KP_EXPR_FOLD_H
#define KP_EXPR_FOLD_H

#include "expr/resolve.h"

/* Makes a literal of a resolved node whose arguments are constant, or else marks that it `fails`.
 */
KP_MUST_CHECK kp_status kp_fold(kp_resolver *resolver, kp_expr *expr);

/* Rejects a constant that fails, as Spark does even for an empty table, unless a conditional may
 * keep every row from reaching it. */
KP_MUST_CHECK kp_status kp_reject_failing_constants(kp_resolver *resolver, const kp_expr *expr);

#endif

/* Filters with subqueries, which DuckDB runs. */
#ifndef KP_EXPR_SUBQUERY_SUBQUERY_H
#define KP_EXPR_SUBQUERY_SUBQUERY_H

#include "expr/resolve.h"

/* Resolves a KP_EXPR_SUBQUERY, with its arguments, and sets its type. */
KP_MUST_CHECK kp_status kp_resolve_subquery(kp_resolver *resolver, kp_expr *subquery);

/* Resolves a call of an aggregate or a window function whose `function` is set: its place in the
 * query, its arguments, condition and window, and then, through kp_signature_apply, its type. */
KP_MUST_CHECK kp_status kp_resolve_aggregate(kp_resolver *resolver, kp_expr *call);

/* Where a filter failed. */
typedef struct kp_failure_place {
    const kp_expr *expr; /* or NULL */
    kp_row_id row;       /* or KP_NO_ROW */
} kp_failure_place;

/* Makes `kept` the rows for which the filter is true. The caller frees it, even after a failure. */
KP_MUST_CHECK kp_status kp_subquery_select(kp_expr_input *input, const kp_expr *filter,
                                           kp_row_set *kept, kp_failure_place *place,
                                           kp_error *error);

#endif

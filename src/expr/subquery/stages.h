/* Splitting a query's resolved clauses into the stages of query.h. */
#ifndef KP_EXPR_SUBQUERY_STAGES_H
#define KP_EXPR_SUBQUERY_STAGES_H

#include "expr/subquery/walk.h"

/* The keys of `grouping` must be set. Rejects a column that is gone by the time that it is used. */
KP_MUST_CHECK kp_status kp_split_stages(kp_resolver *resolver, kp_query *query);

/* Rejects a value that rows can't be told apart by, in `clause`. */
KP_MUST_CHECK kp_status kp_require_key(kp_resolver *resolver, const kp_expr *key,
                                       const char *clause);

#endif

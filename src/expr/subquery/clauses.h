/* Resolving a SELECT, clause by clause. */
#ifndef KP_EXPR_SUBQUERY_CLAUSES_H
#define KP_EXPR_SUBQUERY_CLAUSES_H

#include "expr/subquery/walk.h"

/* Names that the query lacks are looked up in `outer`. */
KP_MUST_CHECK kp_status kp_resolve_query(kp_resolver *resolver, kp_query *query,
                                         const kp_scope *outer);

/* Makes a resolved value fit to put rows in order. */
KP_MUST_CHECK kp_status kp_make_sort_key(kp_resolver *resolver, kp_expr **key);

#endif

/* Going through resolved trees that may have subqueries. */
#ifndef KP_EXPR_SUBQUERY_WALK_H
#define KP_EXPR_SUBQUERY_WALK_H

#include "expr/function.h"
#include "expr/query.h"

/* Is given the place of a node, and may put another there. False ends the walk. */
typedef bool (*kp_visit_fn)(void *context, kp_expr **place);

/* Visits a node's arguments, condition and window, but not its query. */
bool kp_each_child(const kp_expr *expr, kp_visit_fn visit, void *context);

/* Visits each clause of a resolved query and of its tables. */
bool kp_each_clause(kp_query *query, kp_visit_fn visit, void *context);

/* The first node that passes `test`, leaving subqueries closed; or NULL. `expr` may be NULL. */
const kp_expr *kp_expr_find(const kp_expr *expr, bool (*test)(const kp_expr *expr));

/* The first column from a table numbered below `number`, even within a subquery; or NULL. */
const kp_expr *kp_expr_find_outer(const kp_expr *expr, size_t number);
const kp_expr *kp_query_find_outer(kp_query *query, size_t number);

/* Whether two nodes compute the same thing in the same way. */
bool kp_expr_equal(const kp_expr *a, const kp_expr *b);

/* A copy whose children can be replaced. NULL when out of memory, as is the next. */
kp_expr *kp_expr_copy(kp_arena *arena, const kp_expr *expr);

/* A column that stands for `expr`. */
kp_expr *kp_expr_column(kp_arena *arena, const kp_expr *expr, size_t table, size_t slot);

/* Adds to a list that only this function has added to. False when out of memory. */
KP_MUST_CHECK bool kp_exprs_add(kp_arena *arena, kp_exprs *list, kp_expr *expr);

static inline bool kp_is_window_call(const kp_expr *expr) {
    return expr->window != NULL;
}

static inline bool kp_is_aggregate_call(const kp_expr *expr) {
    return expr->kind == KP_EXPR_CALL && expr->window == NULL && expr->function != NULL &&
           (expr->function->flags & KP_AGGREGATE) != 0;
}

static inline bool kp_is_subquery(const kp_expr *expr) {
    return expr->kind == KP_EXPR_SUBQUERY;
}

#endif

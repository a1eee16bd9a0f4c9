/* What names and stars mean within a subquery. */
#ifndef KP_EXPR_SUBQUERY_NAMES_H
#define KP_EXPR_SUBQUERY_NAMES_H

#include "expr/subquery/walk.h"

/* Which wins when a name is both a column and an output's alias. */
typedef enum kp_alias_rank {
    KP_NO_ALIASES,
    KP_COLUMNS_FIRST,
    KP_GROUPS_FIRST, /* a column that is grouped by, and then an alias */
    KP_ALIASES_FIRST,
} kp_alias_rank;

typedef struct kp_query_resolver {
    kp_scope scope; /* first, so that kp_query_find can tell whose scope it has */
    kp_query *query;
    kp_table *tables; /* those in reach, or NULL */
    kp_alias_rank aliases;
    size_t alias_count; /* the outputs in reach */
} kp_query_resolver;

/* The `find` of a kp_query_resolver's scope. */
KP_MUST_CHECK kp_status kp_query_find(kp_resolver *resolver, const kp_scope *scope,
                                      const char *qualifier, const char *name, kp_expr *target,
                                      bool *found);

/* Adds the resolved columns that a star stands for. */
KP_MUST_CHECK kp_status kp_expand_star(kp_resolver *resolver, const kp_expr *star,
                                       kp_exprs *columns);

/* Gives a join with USING its condition. */
KP_MUST_CHECK kp_status kp_resolve_using(kp_resolver *resolver, kp_table *join);

static inline bool kp_join_shows_right(const kp_table *join) {
    return join->join != KP_JOIN_SEMI && join->join != KP_JOIN_ANTI;
}

#endif

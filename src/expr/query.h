/* The parts of the tree that only subqueries have. */
#ifndef KP_EXPR_QUERY_H
#define KP_EXPR_QUERY_H

#include "expr/tree.h"

typedef struct kp_exprs {
    kp_expr **items;
    size_t count;
} kp_exprs;

typedef struct kp_sort_key {
    kp_expr *expr;
    bool descends;
    bool nulls_first; /* as written, or else Spark's default: when ascending */
} kp_sort_key;

typedef struct kp_sort_keys {
    kp_sort_key *items;
    size_t count;
} kp_sort_keys;

typedef enum kp_bound_kind {
    KP_UNBOUNDED_PRECEDING,
    KP_PRECEDING,
    KP_CURRENT_ROW,
    KP_FOLLOWING,
    KP_UNBOUNDED_FOLLOWING,
} kp_bound_kind;

typedef struct kp_frame_bound {
    kp_bound_kind kind;
    kp_expr *offset; /* for KP_PRECEDING and KP_FOLLOWING */
} kp_frame_bound;

typedef enum kp_frame_kind { KP_FRAME_DEFAULT, KP_FRAME_ROWS, KP_FRAME_RANGE } kp_frame_kind;

typedef struct kp_window_spec {
    kp_exprs partition;
    kp_sort_keys order;
    kp_frame_kind frame;
    kp_frame_bound first;
    kp_frame_bound last;
} kp_window_spec;

typedef enum kp_table_kind { KP_TABLE_SELF, KP_TABLE_QUERY, KP_TABLE_JOIN } kp_table_kind;

typedef enum kp_join_kind {
    KP_JOIN_INNER, /* also CROSS JOIN and a comma, which have no condition */
    KP_JOIN_LEFT,
    KP_JOIN_RIGHT,
    KP_JOIN_FULL,
    KP_JOIN_SEMI,
    KP_JOIN_ANTI,
} kp_join_kind;

typedef struct kp_table {
    kp_table_kind kind;
    kp_span span;
    const char *alias; /* or NULL */
    struct kp_query *query;

    kp_join_kind join;
    struct kp_table *left;
    struct kp_table *right;
    kp_expr *on;    /* or NULL */
    kp_exprs using; /* names */

    size_t number; /* set by the resolver: the `table` of its columns */
} kp_table;

typedef struct kp_output {
    kp_expr *expr;     /* may be a star until it is resolved */
    const char *alias; /* or NULL */
    bool is_used;      /* set by the resolver */
} kp_output;

/* A step that gives rows new columns: first its keys, then the results of its calls. The resolver
 * puts these columns in place of what they stand for, in every clause that comes later. */
typedef struct kp_stage {
    bool exists;
    size_t number; /* the `table` of its columns */
    kp_exprs keys;
    kp_exprs calls;
} kp_stage;

/* A clause that is not written is NULL or empty. */
typedef struct kp_query {
    kp_span span;
    bool is_distinct;
    kp_output *outputs;
    size_t output_count;
    kp_table *from;
    kp_expr *where;
    kp_exprs groups;
    kp_expr *having;
    kp_sort_keys order;
    kp_expr *limit;
    kp_expr *offset;

    /* Set by the resolver. A column with a lower `table` than `number` comes from outside. */
    size_t number;      /* the `table` of the outputs */
    bool is_derived;    /* whether it stands in FROM */
    kp_stage grouping;  /* between WHERE and HAVING */
    kp_stage windowing; /* after HAVING; it has no keys, and keeps the columns that were there */
    kp_stage distinct;  /* before ORDER BY; it has no calls */
} kp_query;

#endif

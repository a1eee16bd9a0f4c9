/* A filter as a tree. The parser builds it, the resolver completes it in place, and from then on it
 * does not change, so threads share it. One node may have several parents: `x BETWEEN a AND b` is
 * `x >= a AND x <= b` with a single x. All of it lives in one arena.
 *
 * An operator is a call, named as below. NOT LIKE, IS NOT TRUE and the like are `not` of the rest.
 *
 *     and  or                      two or more arguments
 *     not  =  !=  <  <=  >  >=  <=>  +  -  *  /  %  div  &  |  ^  ~  <<  >>  >>>
 *     negative  positive  isnull  isnotnull  rlike
 *     concat                       a || b || c
 *     in                           the value, then the list
 *     like  ilike                  the text, the pattern, and the escape if one is given
 *     case                         conditions and results in turn, then the ELSE (or a NULL)
 *     []                           the array or map, and the index or key
 *     struct                       (a, b)
 *     interval                     strings: amount and unit in turn, as in "1", "day", "-2", "hour"
 *                                  or "1-2", "year to month"; or just one, as in "3 days"
 *
 * Calls with keywords are ordinary calls too: TRIM(LEADING a FROM b) is ltrim(a, b), BOTH is
 * trim(a, b), POSITION(a IN b) is position(a, b), SUBSTRING and OVERLAY keep their order, and a
 * unit in EXTRACT, TIMESTAMPADD or TIMESTAMPDIFF becomes a string before the other arguments. */
#ifndef KP_EXPR_TREE_H
#define KP_EXPR_TREE_H

#include "base/arena.h"
#include "value/value.h"

/* Where a node is written, in bytes from the start of the filter. */
typedef struct kp_span {
    size_t start;
    size_t end;
} kp_span;

typedef enum kp_expr_kind {
    KP_EXPR_LITERAL,  /* `type` and `value`. DATE '...' and the like are casts of a string. */
    KP_EXPR_NAME,     /* `name`, until it is resolved */
    KP_EXPR_FIELD,    /* args[0] . `name`; once resolved, the member at `slot` */
    KP_EXPR_CALL,     /* `name`, in lower case, and `args` */
    KP_EXPR_CAST,     /* args[0] to `type` */
    KP_EXPR_LAMBDA,   /* the parameters as names, then the body; the first one's `slot` */
    KP_EXPR_STAR,     /* `*`, or `name`.* */
    KP_EXPR_SUBQUERY, /* `query` and `use`; for IN, `args` are the values that are looked for */
    KP_EXPR_COLUMN,   /* resolved: the column at `slot` */
    KP_EXPR_PARAMETER /* resolved: the lambda's parameter at `slot` */
} kp_expr_kind;

typedef enum kp_cast_mode {
    KP_CAST_WRITTEN,
    KP_CAST_LITERAL, /* DATE '...' and the like */
    KP_CAST_TRIED,   /* TRY_CAST */
    KP_CAST_IMPLICIT,
    KP_CAST_COMPARED, /* implicit, of cells to values that are only fit to be compared */
} kp_cast_mode;

typedef enum kp_subquery_use {
    KP_SUBQUERY_SCALAR,
    KP_SUBQUERY_EXISTS,
    KP_SUBQUERY_IN,
} kp_subquery_use;

typedef struct kp_expr kp_expr;
struct kp_evaluation;

/* Computes a call. `result` comes zeroed, so not NULL. */
typedef kp_status (*kp_body_fn)(struct kp_evaluation *run, const kp_expr *call,
                                const kp_value *args, kp_value *result);

struct kp_expr {
    kp_expr_kind kind;
    kp_span span;
    const char *name;
    kp_expr **args;
    size_t count;
    kp_type type;
    kp_value value;
    kp_cast_mode cast_mode;
    size_t height; /* as parsed; the parser bounds it, so that any walk may recurse */

    /* What only an aggregate or a window function may have. */
    bool is_distinct;
    bool ignores_nulls;
    kp_expr *condition; /* FILTER (WHERE ...) */
    struct kp_window_spec *window;

    struct kp_query *query;
    kp_subquery_use use;

    /* Set by the resolver. */
    bool is_resolved;
    bool is_folded; /* a literal that was computed, not written */
    bool is_input;  /* a column of the container, not one that a subquery gives */
    bool fails;     /* a constant that is not folded, since computing it fails */
    size_t weight;  /* the nodes below, with shared ones counted each time */
    size_t slot;
    size_t table;   /* of a column: 0 for the row being filtered, else a table within a subquery */
    kp_expr *uncut; /* what this was cast to microseconds from, if that may have nanoseconds */
    const struct kp_function *function;
    kp_body_fn body;      /* the function's, unless its `bind` chose another */
    const void *prepared; /* whatever `bind` left for `body` */
};

/* A node with room for `count` arguments, or NULL when out of memory. */
kp_expr *kp_expr_new(kp_arena *arena, kp_expr_kind kind, kp_span span, size_t count);

/* Whether the node is a call with this name. Once resolved, that is the function's first name. */
static inline bool kp_expr_calls(const kp_expr *expr, const char *name) {
    return expr->kind == KP_EXPR_CALL && strcmp(expr->name, name) == 0;
}

/* Whether the node is a literal other than NULL. Constants are folded as they are resolved. */
static inline bool kp_expr_is_constant(const kp_expr *expr) {
    return expr->kind == KP_EXPR_LITERAL && !expr->value.is_null;
}

#endif

/* Giving a parsed tree its columns, functions and types, by the rules of Spark's analyser in ANSI
 * mode. Every implicit conversion becomes a cast in the tree, and constants are folded. */
#ifndef KP_EXPR_RESOLVE_H
#define KP_EXPR_RESOLVE_H

#include "expr/input.h"
#include "expr/tree.h"

typedef struct kp_resolver kp_resolver;

/* The names in reach: a lambda's parameters, a subquery's tables, or the row being filtered. */
typedef struct kp_scope {
    const struct kp_scope *outer;
    /* Turns `target` into what `name`, or `qualifier`.`name`, means here, if it means anything. */
    kp_status (*find)(kp_resolver *resolver, const struct kp_scope *scope, const char *qualifier,
                      const char *name, kp_expr *target, bool *found);
} kp_scope;

/* A zeroed one is ready once its first four members are set. */
struct kp_resolver {
    const char *text;
    kp_expr_input *input;
    kp_arena *arena;
    kp_error *error;
    const kp_scope *scope;
    struct kp_query_resolver *query; /* of the innermost subquery, or NULL */
    size_t table_count;              /* within subqueries */
    size_t subquery_count;
    size_t parameter_count; /* of the lambdas around here */
};

/* Completes a node in place. Does nothing to one that is resolved. */
KP_MUST_CHECK kp_status kp_resolve(kp_resolver *resolver, kp_expr *expr);

/* Resolves `*expr` and makes it a boolean, as a whole filter or a WHERE must be. */
KP_MUST_CHECK kp_status kp_resolve_condition(kp_resolver *resolver, kp_expr **expr);

/* Finishes a node whose arguments are resolved: weighs it, and folds it if it is constant. */
KP_MUST_CHECK kp_status kp_resolve_end(kp_resolver *resolver, kp_expr *expr);

/* The lambda must take from `fewest` to `most` parameters, which get the first of `types`. Its own
 * type becomes that of its body, which is its last argument. */
KP_MUST_CHECK kp_status kp_resolve_lambda(kp_resolver *resolver, kp_expr *lambda,
                                          const kp_type *types, size_t fewest, size_t most);

/* New resolved nodes, placed where `at` is written. */
KP_MUST_CHECK kp_status kp_make_literal(kp_resolver *resolver, const kp_expr *at, kp_type type,
                                        kp_value value, kp_expr **made);
KP_MUST_CHECK kp_status kp_make_call(kp_resolver *resolver, const kp_expr *at, const char *name,
                                     kp_expr *const *args, size_t count, kp_expr **made);

/* Overwrites `call` with a call of another function, for a `bind` that is defined by others. */
KP_MUST_CHECK kp_status kp_rewrite(kp_resolver *resolver, kp_expr *call, const char *name,
                                   kp_expr *const *args, size_t count);

/* The type of an array of `element`. */
KP_MUST_CHECK kp_status kp_make_array_type(kp_resolver *resolver, kp_type element, kp_type *array);

/* For messages. Never NULL. */
const char *kp_type_name(kp_arena *arena, kp_type type);

KP_PRINTF(3, 4) void kp_resolver_fail(kp_resolver *resolver, kp_span span, const char *format, ...);

/* Fails with the cause and the remedy, and a caret under a node or a table. */
#define KP_REJECT(resolver, node, ...) \
    (kp_resolver_fail(resolver, (node)->span, __VA_ARGS__), (kp_status)KP_ERROR_USAGE)

#endif

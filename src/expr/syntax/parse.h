/* Spark SQL text to a tree that is not yet resolved. */
#ifndef KP_EXPR_SYNTAX_PARSE_H
#define KP_EXPR_SYNTAX_PARSE_H

#include "expr/tree.h"

enum { KP_MOST_FILTER_BYTES = 1 << 20, KP_MOST_FILTER_DEPTH = 200 };

/* The values of `{{ name }}` placeholders, each as "name=value". */
typedef struct kp_variables {
    const char *const *items;
    size_t count;
} kp_variables;

/* The value, and the `name`, of the variable whose placeholder `text` starts with; else NULL. */
const char *kp_placeholder_value(const char *text, kp_variables variables, kp_text *name);

/* A mistake is KP_ERROR_USAGE, with a caret and a remedy. */
KP_MUST_CHECK kp_status kp_parse_filter(const char *text, kp_variables variables, kp_arena *arena,
                                        kp_expr **tree, kp_error *error);

#endif

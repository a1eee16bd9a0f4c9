/* Comparisons, as those see them who make many at once. */
#ifndef KP_EXPR_FUNCTIONS_COMPARISON_H
#define KP_EXPR_FUNCTIONS_COMPARISON_H

#include "expr/tree.h"

/* How the left value stands to the right one. */
enum { KP_LESS = 1, KP_EQUAL = 2, KP_GREATER = 4 };

static inline unsigned kp_standing(int order) {
    return 1U << ((order >= 0) + (order > 0));
}

/* The standings for which a resolved =, !=, <, <=, > or >= is true; 0 for any other node. */
unsigned kp_comparison_accepts(const kp_expr *expr);

/* The list of a resolved IN that has only literals, in order, so any NULL is first; else NULL. */
const kp_value *kp_in_literals(const kp_expr *expr);

#endif

/* Spark's implicit conversions in ANSI mode. Each takes the place of a resolved node and may put a
 * cast there; the node itself is left alone, since others may share it. */
#ifndef KP_EXPR_COERCE_H
#define KP_EXPR_COERCE_H

#include "expr/resolve.h"

/* Casts, if CAST could. */
KP_MUST_CHECK kp_status kp_convert(kp_resolver *resolver, kp_expr **expr, kp_type type);

/* Casts cells to values that are only fit to be compared: see kp_cast_cell. */
KP_MUST_CHECK kp_status kp_convert_to_compare(kp_resolver *resolver, kp_expr **expr, kp_type type);

/* Casts, if Spark would for an argument of `call` that must be of this type. */
KP_MUST_CHECK kp_status kp_expect(kp_resolver *resolver, const kp_expr *call, kp_expr **expr,
                                  kp_type type);

/* For the few arguments that Spark does not convert: only NULL and cells are. */
KP_MUST_CHECK kp_status kp_expect_exactly(kp_resolver *resolver, const kp_expr *call,
                                          kp_expr **expr, kp_type type);

/* As kp_expect, for one that must be a number of any type. */
KP_MUST_CHECK kp_status kp_expect_number(kp_resolver *resolver, const kp_expr *call,
                                         kp_expr **expr);

/* Says that the argument of `call` is not what is `wanted`, such as "an array". Always fails. */
KP_MUST_CHECK kp_status kp_reject_argument(kp_resolver *resolver, const kp_expr *call,
                                           const kp_expr *arg, const char *wanted);

/* What values of one type are wanted for. Besides what Spark allows, it decides what cells are. */
typedef enum kp_purpose {
    KP_TO_CHOOSE,  /* coalesce, array: cells beside nothing but text stay cells */
    KP_TO_MATCH,   /* told apart, and used further: array_contains, IN (SELECT ...) */
    KP_TO_SORT,    /* put in order, and used further: greatest, max, ORDER BY */
    KP_TO_EQUATE,  /* =, IN: the converted values serve nothing else */
    KP_TO_COMPARE, /* <, >: likewise */
} kp_purpose;

/* Converts one or more nodes to the type that they have in common, or rejects `call`. */
KP_MUST_CHECK kp_status kp_unify(kp_resolver *resolver, const kp_expr *call, kp_purpose purpose,
                                 kp_expr **exprs, size_t count, kp_type *type);

/* The common type alone, as when one of the types is that of an array's elements. */
KP_MUST_CHECK kp_status kp_common_type(kp_resolver *resolver, const kp_expr *call,
                                       kp_purpose purpose, const kp_type *types, size_t count,
                                       kp_type *type);

/* The decimal type that Spark takes a decimal or an integer type for. */
kp_type kp_decimal_holding(kp_type type);

/* Likewise for an operand, where an integer literal has just the digits that it needs. */
kp_type kp_as_decimal(const kp_expr *expr);

#endif

/* CSV has no types, so a cell takes one from its use, or else from all the cells of its column. */
#ifndef KP_EXPR_CELL_TYPES_H
#define KP_EXPR_CELL_TYPES_H

#include "expr/coerce.h"

/* Makes cells an operand of arithmetic: bigint, decimal, double, date or timestamp, whichever their
 * column holds. Leaves any other type as it is. */
KP_MUST_CHECK kp_status kp_cells_to_operand(kp_resolver *resolver, kp_expr **expr);

/* Whether this is a CSV column of the filtered row that is NULL throughout. */
KP_MUST_CHECK kp_status kp_cells_are_absent(kp_resolver *resolver, const kp_expr *expr,
                                            bool *are_absent);

/* The number type that holds every number among the cells. */
KP_MUST_CHECK kp_status kp_cells_number_type(kp_resolver *resolver, kp_type cells, kp_type *type);

/* The type that cells take beside a value of type `other`, which is no cell. */
KP_MUST_CHECK kp_status kp_cells_type_beside(kp_resolver *resolver, kp_type cells, kp_type other,
                                             kp_purpose purpose, kp_type *type);

/* The type that cells take among themselves. It may be that of cells still. */
KP_MUST_CHECK kp_status kp_cells_own_type(kp_resolver *resolver, const kp_expr *call, kp_type cells,
                                          kp_purpose purpose, kp_type *type);

/* The type of cells that come from the columns of either. */
KP_MUST_CHECK kp_status kp_cells_merge(kp_resolver *resolver, kp_type a, kp_type b, kp_type *type);

/* Does the work of kp_unify where cells meet only exact numbers, or only dates written as strings.
 * Neither needs a profile. Leaves `type` alone otherwise. */
KP_MUST_CHECK kp_status kp_cells_unify_by_use(kp_resolver *resolver, kp_purpose purpose,
                                              kp_expr **exprs, size_t count, kp_type *type);

#endif

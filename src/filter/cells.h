/* CSV has no types, so a cell takes one from its use, or else from all the cells of its column. */
#ifndef KP_FILTER_CELLS_H
#define KP_FILTER_CELLS_H

#include "filter/coerce.h"

/* Makes cells an operand of arithmetic: bigint, decimal, double, date or timestamp, whichever their
 * column holds. Leaves any other type as it is. */
KP_MUST_CHECK kp_status kp_cells_to_operand(kp_resolver *resolver, kp_expr **expr);

#endif

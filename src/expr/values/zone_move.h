/* Time zones that a filter names. */
#ifndef KP_EXPR_VALUES_ZONE_MOVE_H
#define KP_EXPR_VALUES_ZONE_MOVE_H

#include "expr/evaluate.h"
#include "value/zone.h"

/* As kp_zone_shift, for a zone that `at` names, which is kept open from row to row. */
KP_MUST_CHECK kp_status kp_zone_move(kp_evaluation *run, const kp_expr *at, kp_text id,
                                     kp_zone_way way, kp_int128 *time);

/* Says that the rules for the time or zone in `text` are in doubt. Always fails. */
KP_MUST_CHECK kp_status kp_zone_decline(kp_evaluation *run, const kp_expr *at, kp_text text);

#endif

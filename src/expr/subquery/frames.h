/* The window of a call: its keys and its frame. */
#ifndef KP_EXPR_SUBQUERY_FRAMES_H
#define KP_EXPR_SUBQUERY_FRAMES_H

#include "expr/subquery/walk.h"

/* Afterwards the frame is not KP_FRAME_DEFAULT, and each offset is a literal of 0 or more: an int
 * for ROWS, and for RANGE of the type of the key, in days for a date. */
KP_MUST_CHECK kp_status kp_resolve_window(kp_resolver *resolver, const kp_expr *call);

static inline bool kp_frame_is_whole(const kp_window_spec *window) {
    return window->first.kind == KP_UNBOUNDED_PRECEDING &&
           window->last.kind == KP_UNBOUNDED_FOLLOWING;
}

#endif

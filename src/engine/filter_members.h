/* An expression that uses `a.b` reads all of `a`, so no read shows that a file lacks `b`. */
#ifndef KP_ENGINE_FILTER_MEMBERS_H
#define KP_ENGINE_FILTER_MEMBERS_H

#include "expr/input.h"
#include "expr/tree.h"

/* Has the source look at each member that the tree names, and so note the files that lack it. */
KP_MUST_CHECK kp_status kp_seek_members(const kp_expr_input *input, const kp_expr *tree,
                                        kp_error *error);

#endif

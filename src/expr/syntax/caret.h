/* Showing where in a filter something is wrong. */
#ifndef KP_EXPR_SYNTAX_CARET_H
#define KP_EXPR_SYNTAX_CARET_H

#include "expr/tree.h"

/* Adds lines to the message in `error`: the position, the filter around `span`, and carets. */
void kp_point_at(kp_error *error, const char *text, kp_span span);

#endif

/* Showing where in a filter something is wrong. */
#ifndef KP_FILTER_SYNTAX_CARET_H
#define KP_FILTER_SYNTAX_CARET_H

#include "filter/tree.h"

/* Adds lines to the message in `error`: the position, the filter around `span`, and carets. */
void kp_point_at(kp_error *error, const char *text, kp_span span);

#endif

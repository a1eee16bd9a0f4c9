/* Holding a call to its function's signature. */
#ifndef KP_EXPR_SIGNATURE_H
#define KP_EXPR_SIGNATURE_H

#include "expr/function.h"

/* Counts and converts the resolved arguments, sets the type, and runs the function's `bind`. */
KP_MUST_CHECK kp_status kp_signature_apply(kp_resolver *resolver, kp_expr *call);

/* Adds the call as a reader would write it, such as "substring(text, position[, length])". */
void kp_signature_add_usage(kp_buffer *out, const kp_function *function, kp_text name);

#endif

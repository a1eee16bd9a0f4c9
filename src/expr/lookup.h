/* What the names in a filter stand for. */
#ifndef KP_EXPR_LOOKUP_H
#define KP_EXPR_LOOKUP_H

#include "expr/resolve.h"

/* Resolves a KP_EXPR_NAME: to what a scope has, else a column, else a call such as current_date. */
KP_MUST_CHECK kp_status kp_look_up_name(kp_resolver *resolver, kp_expr *name);

/* Resolves a KP_EXPR_FIELD: to a table's column, a struct's member or a map's value. */
KP_MUST_CHECK kp_status kp_look_up_field(kp_resolver *resolver, kp_expr *field);

#endif

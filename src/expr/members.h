/* Members of the container's structs, which it reads as it does columns: with their declared types,
 * their spellings of NULL, and doubts where a file lacks them. */
#ifndef KP_EXPR_MEMBERS_H
#define KP_EXPR_MEMBERS_H

#include "expr/resolve.h"

/* For a resolved KP_EXPR_FIELD of a struct, which may become a column. */
KP_MUST_CHECK kp_status kp_read_member_as_column(kp_resolver *resolver, kp_expr *field);

#endif

/* Spark's times end at microseconds, and files' times do not. A time that may have more digits has
 * a type that counts nanoseconds, and so has whatever it is compared with or moved to.
 *
 * Functions are written for microseconds. One that takes a `timestamp` gets it cut, and one that
 * takes `any` must cut it. One that only moves a time then puts back what was cut. */
#ifndef KP_EXPR_NANOSECONDS_H
#define KP_EXPR_NANOSECONDS_H

#include "expr/resolve.h"

/* Gives Spark's type, with every time within it in microseconds. */
KP_MUST_CHECK kp_status kp_cut_type(kp_resolver *resolver, kp_type *type);

/* Converts each argument to that type. */
KP_MUST_CHECK kp_status kp_cut_nanoseconds(kp_resolver *resolver, kp_expr *call);

/* Whether the node is data, not a constant, that was cut to microseconds. */
bool kp_was_cut(const kp_expr *expr);

/* For a bound call whose result is the sum of its times, with the last one times `last_sign`. */
KP_MUST_CHECK kp_status kp_keep_nanoseconds(kp_resolver *resolver, kp_expr *call, int last_sign);

/* What kp_keep_nanoseconds left in `prepared`. */
typedef struct kp_whole_call {
    kp_expr call; /* in microseconds; only the types of its arguments count */
    int last_sign;
} kp_whole_call;

enum { KP_MOST_MOVED_ARGUMENTS = 3 };

/* NULL for any other node. */
const kp_whole_call *kp_whole_call_of(const kp_expr *expr);

#endif

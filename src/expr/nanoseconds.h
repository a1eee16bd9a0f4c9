/* Spark's times end at microseconds, and files' times do not. A time that may have more digits has
 * a type that counts nanoseconds, and so has whatever it is compared with or moved to.
 *
 * Functions are written for microseconds. One that takes a `timestamp` gets it cut, and one that
 * takes `any` must cut it. One that only moves a time then puts back what was cut.
 *
 * Where Spark defines an answer without those digits, as for a cast of text or a scaled interval,
 * the filter has two readings. The first is Spark's. If that cuts any, a check that passes is tried
 * again with KP_READING_NANOSECONDS, which keeps them. */
#ifndef KP_EXPR_NANOSECONDS_H
#define KP_EXPR_NANOSECONDS_H

#include "expr/resolve.h"

/* Gives Spark's type, with every time within it in microseconds. */
KP_MUST_CHECK kp_status kp_cut_type(kp_resolver *resolver, kp_type *type);

/* Converts each argument to that type. */
KP_MUST_CHECK kp_status kp_cut_nanoseconds(kp_resolver *resolver, kp_expr *call);

/* Whether this is the second reading. Asking notes that the two may differ for this filter. */
bool kp_asks_for_exact_reading(kp_resolver *resolver);

/* For a function of intervals. In the second reading, they all count nanoseconds if one does. */
KP_MUST_CHECK kp_status kp_cut_intervals(kp_resolver *resolver, kp_expr *call);

/* Whether the node is or holds text that may spell a time with nanoseconds. */
bool kp_may_spell_nanoseconds(const kp_expr *expr);

/* For the seconds that `at` makes a time of. There is no second reading of a constant that has more
 * than six decimals, so no check passes with one. */
KP_MUST_CHECK kp_status kp_mind_seconds(kp_resolver *resolver, const kp_expr *at,
                                        const kp_expr *seconds);

/* For what such text is cast to: in the second reading, its timestamps count nanoseconds. */
KP_MUST_CHECK kp_status kp_type_for_spelt_times(kp_resolver *resolver, kp_type *type);

/* Whether the node was cut to microseconds, and should not stay so. */
bool kp_was_cut(kp_resolver *resolver, const kp_expr *expr);

/* Notes the second reading as a doubt, if the rows that the filter has seen call for it. */
KP_MUST_CHECK kp_status kp_doubt_nanoseconds(const kp_expr_input *input, kp_error *error);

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

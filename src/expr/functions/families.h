/* Every family of functions, in the order of the reference page. A file that defines one ends with
 * `const kp_family kp_NAME_family = KP_FAMILY(...)`. */
#ifndef KP_EXPR_FUNCTIONS_FAMILIES_H
#define KP_EXPR_FUNCTIONS_FAMILIES_H

#include "expr/function.h"

/* clang-format off */
#define KP_EACH_FAMILY(F) \
    F(logic) F(comparison) F(conditional) \
    F(text_search) F(substrings) F(concatenation) F(letter_case) F(text_edits) F(spelling) \
    F(like) F(regex) \
    F(digests) F(hashes) F(json) \
    F(signs) F(arithmetic) F(rounding) F(ranges) F(maths) F(bits) F(format_number) F(to_number) \
    F(conversions) \
    F(date_parts) F(date_steps) F(date_texts) F(epochs) F(local_times) F(intervals) \
    F(constructors) F(lookups) F(array_edits) F(array_sets) F(lambdas) \
    F(aggregates) F(statistics) F(windows)
/* clang-format on */

#define KP_DECLARE_FAMILY(name) extern const kp_family kp_##name##_family;
KP_EACH_FAMILY(KP_DECLARE_FAMILY)

/* All of them, and then NULL. */
extern const kp_family *const kp_families[];

#endif

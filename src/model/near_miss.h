/* Names that were likely meant to be the same. */
#ifndef KP_MODEL_NEAR_MISS_H
#define KP_MODEL_NEAR_MISS_H

#include "base/text.h"

/* Whether they are equal but for case, punctuation and one slip of the pen. A near miss ends a
 * check, so this is stricter than a suggestion: site_1 and site_2, or line-a and line-b, are not.
 */
bool kp_is_near_miss(kp_text a, kp_text b);

#endif

/* Whether an array repeats one of its own elements. */
#ifndef KP_KERNEL_ELEMENTS_H
#define KP_KERNEL_ELEMENTS_H

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"

/* Room to work in, one for each thread; free its `items`. */
typedef KP_VECTOR(kp_text) kp_elements;

/* A value that is NULL or no array repeats nothing. False when out of memory. */
KP_MUST_CHECK bool kp_elements_repeat(kp_elements *elements, kp_text value, bool *repeat);

/* Likewise, and a text is taken for a list, such as `a;b` or `["a", "b"]`. */
KP_MUST_CHECK bool kp_list_repeats(kp_elements *elements, kp_text value, bool *repeat);

#endif

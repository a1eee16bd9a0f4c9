/* Arrays as sets of values, which is how sh:uniqueValuesFor compares them. */
#ifndef KP_KERNEL_VALUE_SETS_H
#define KP_KERNEL_VALUE_SETS_H

#include "base/arena.h"
#include "value/batch.h"

/* Rewrites the arrays of a text column without their order, repeats and NULLs. An empty one becomes
 * NULL, and one of a single text becomes that text. False when out of memory. */
KP_MUST_CHECK bool kp_arrays_to_sets(kp_column *column, size_t count, const kp_mask *rows,
                                     kp_arena *arena);

#endif

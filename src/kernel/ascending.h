/* Keys of numbers that come in order need not be kept at all.
 *
 * A batch whose keys strictly ascend has no repeat within it, and none with a batch whose range of
 * keys doesn't meet its own. So only its range is noted, as is that of every other batch. Those
 * that turn out to overlap another are read again, and go the usual way. */
#ifndef KP_KERNEL_ASCENDING_H
#define KP_KERNEL_ASCENDING_H

#include "kernel/keys.h"
#include "value/row_set.h"

typedef struct kp_ascending kp_ascending;

/* For keys of up to KP_FEW_NUMBERS numbers. NULL when out of memory. */
kp_ascending *kp_ascending_new(size_t threads);

/* Must see every batch of the first read. If the keys ascend, no longer keeps them. False when out
 * of memory. */
KP_MUST_CHECK bool kp_ascending_take(kp_ascending *ascending, size_t worker, kp_keys *keys,
                                     const kp_batch *batch);

/* Follows the last take. False when out of memory. */
KP_MUST_CHECK bool kp_ascending_finish(kp_ascending *ascending, bool *has_overlaps);

/* After that: the rows to read again, and those whose keys are proved unique. */
void kp_ascending_add_overlaps(const kp_ascending *ascending, kp_row_set *rows);
void kp_ascending_remove_proved(const kp_ascending *ascending, kp_row_set *rows);

/* Accepts NULL. */
void kp_ascending_free(kp_ascending *ascending);

#endif

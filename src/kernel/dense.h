/* Keys of integers that lie close together, as most ids do, take one bit each and no fingerprint.
 *
 * The first batch places a window. Whether a key is inside depends on its value alone, so the keys
 * inside and the rest can't be equal. A bit doesn't tell which rows had the key: if any is set
 * twice, the rows are read again, and those keys go the usual way. */
#ifndef KP_KERNEL_DENSE_H
#define KP_KERNEL_DENSE_H

#include "kernel/keys.h"

typedef struct kp_dense kp_dense;

/* For keys of up to KP_FEW_NUMBERS numbers. Each thread takes up to `most_bytes`. NULL when out of
 * memory. */
kp_dense *kp_dense_new(uint64_t expected_rows, size_t threads, size_t most_bytes);

/* Marks the kept rows that are inside, and no longer keeps them. False when out of memory. */
KP_MUST_CHECK bool kp_dense_take(kp_dense *dense, size_t worker, kp_keys *keys);

/* Whether, after a take, there is a window. Accepts NULL. */
bool kp_dense_is_used(const kp_dense *dense);

/* Follows the last take. Says whether any key repeats. */
bool kp_dense_finish(kp_dense *dense);

/* Keeps only the rows that were taken, and whose key repeats. */
void kp_dense_keep_repeats(const kp_dense *dense, kp_keys *keys);

/* Accepts NULL. */
void kp_dense_free(kp_dense *dense);

#endif

/* A small exact table that counts the rows of frequent keys, so that they take no room.
 *
 * A key's first rows go the usual way, which makes it a group and gives it its examples. The later
 * ones are counted here, and join that group. */
#ifndef KP_KERNEL_FREQUENT_H
#define KP_KERNEL_FREQUENT_H

#include "kernel/candidates.h"

/* One for each thread. Set `row_limit`, as for the candidates, in a zeroed one. */
typedef struct kp_frequent {
    size_t row_limit;
    struct kp_frequent_table *table;
    size_t batches;
    size_t resting; /* batches to pass by, since the last had few repeats */
    uint64_t counted;
} kp_frequent;

/* No longer keeps the rows that it counts. `is_lossless` says that equal fingerprints have meant
 * equal keys so far. False when out of memory. */
KP_MUST_CHECK bool kp_frequent_take(kp_frequent *frequent, kp_keys *keys, const kp_batch *batch,
                                    bool is_lossless);

/* The rows that it has counted with this fingerprint. */
uint64_t kp_frequent_count(const kp_frequent *frequent, uint64_t fingerprint);

/* False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_frequent_hand_over(const kp_frequent *frequent, kp_candidates *candidates);

void kp_frequent_free(kp_frequent *frequent);

#endif

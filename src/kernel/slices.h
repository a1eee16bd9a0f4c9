/* One partition of all threads' runs, from memory and from disk. It comes in portions, since a key
 * that has half of all rows puts them in one partition. */
#ifndef KP_KERNEL_SLICES_H
#define KP_KERNEL_SLICES_H

#include "kernel/runs.h"

/* A run's part of the partition. */
typedef struct kp_slice {
    const uint64_t *fingerprints;
    const uint16_t *positions;
    size_t count;
    const kp_run *run;
} kp_slice;

/* One for each thread. Set the first two members of a zeroed one. */
typedef struct kp_slices {
    const kp_runs *const *stores;
    size_t store_count;

    KP_VECTOR(kp_slice) portion;
    uint64_t rows; /* in the whole partition */
    bool is_whole; /* the portion is the only one */

    size_t partition;
    size_t next_store;
    size_t next_segment;
    KP_VECTOR(uint64_t) loaded;
} kp_slices;

/* Each loads a portion, which is empty after the last. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_slices_first(kp_slices *slices, size_t partition);
KP_MUST_CHECK bool kp_slices_next(kp_slices *slices);

void kp_slices_free(kp_slices *slices);

#endif

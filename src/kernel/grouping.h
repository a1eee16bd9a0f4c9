/* Grouping one partition of every thread's candidates. */
#ifndef KP_KERNEL_GROUPING_H
#define KP_KERNEL_GROUPING_H

#include "kernel/candidates.h"
#include "kernel/key_table.h"

/* A partition that is too large to group at once is gone through several times, each for a share of
 * its fingerprints. `number` runs from 0 to `mask`. */
typedef struct kp_pass {
    size_t partition;
    uint64_t number;
    uint64_t mask;
} kp_pass;

kp_pass kp_first_pass(const kp_candidates *const *stores, size_t store_count, size_t partition);

/* As kp_candidates_each, for the pass's share of all the stores. */
KP_MUST_CHECK bool kp_pass_each(kp_pass pass, const kp_candidates *const *stores,
                                size_t store_count, kp_buffer *loaded, kp_candidates_fn visit,
                                void *context);

/* One for each thread. Set the members above the gap in a zeroed one. */
typedef struct kp_grouping {
    const kp_candidates *const *stores;
    size_t store_count;
    kp_found_groups *groups;
    bool orders_by_key;

    kp_key_table table;
    kp_buffer loaded;
} kp_grouping;

/* Reports the partition's duplicates to `groups`. The candidates are only read, so threads may take
 * different partitions at once. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_grouping_run(kp_grouping *grouping, size_t partition);

void kp_grouping_free(kp_grouping *grouping);

#endif

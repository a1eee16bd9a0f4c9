/* Grouping one partition of every thread's candidates. */
#ifndef KP_KERNEL_GROUPING_H
#define KP_KERNEL_GROUPING_H

#include "kernel/candidates.h"
#include "kernel/key_table.h"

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

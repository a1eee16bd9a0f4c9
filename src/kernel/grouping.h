/* Grouping one partition's candidates by their bytes. This is what turns a repeated fingerprint
 * into a duplicate. */
#ifndef KP_KERNEL_GROUPING_H
#define KP_KERNEL_GROUPING_H

#include "kernel/candidates.h"
#include "kernel/findings.h"

/* One for each thread. Set the members above the gap in a zeroed one. */
typedef struct kp_grouping {
    const kp_candidates *const *stores;
    size_t store_count;
    kp_found_groups *groups;
    kp_first_rows first_rows; /* only its `limit` */
    bool orders_by_key;

    KP_VECTOR(struct kp_key_group) keys;
    KP_VECTOR(struct kp_member) members;
    KP_VECTOR(size_t) slots;
    kp_buffer loaded;
    kp_arena copies; /* of keys that were loaded */
} kp_grouping;

/* Reports the partition's duplicates to `groups`. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_grouping_run(kp_grouping *grouping, size_t partition);

void kp_grouping_free(kp_grouping *grouping);

#endif

/* The real keys of rows whose fingerprints repeat, kept by partition and then grouped by their
 * bytes. This is what turns a repeated fingerprint into a duplicate. */
#ifndef KP_KERNEL_CANDIDATES_H
#define KP_KERNEL_CANDIDATES_H

#include "kernel/findings.h"
#include "kernel/runs.h"

/* One for each thread. Set `row_limit` in a zeroed one. */
typedef struct kp_candidates {
    size_t row_limit; /* how many of a group's first rows are wanted */
    struct kp_candidate_block *blocks[KP_PARTITIONS];
    struct kp_recent_key *recent;
    kp_arena arena;
} kp_candidates;

/* Adds the kept rows, whose fingerprints are made. False when out of memory. */
KP_MUST_CHECK bool kp_candidates_add(kp_candidates *candidates, kp_keys *keys,
                                     const kp_batch *batch);

void kp_candidates_free(kp_candidates *candidates);

/* One for each thread. Set `groups` and `first_rows.limit` in a zeroed one. */
typedef struct kp_grouping {
    kp_found_groups *groups;
    kp_first_rows first_rows;
    bool orders_by_key;
    KP_VECTOR(struct kp_key_group) keys;
    KP_VECTOR(struct kp_member) members;
    KP_VECTOR(size_t) slots;
} kp_grouping;

/* Takes one thread's candidates in a partition. False when out of memory. */
KP_MUST_CHECK bool kp_grouping_add(kp_grouping *grouping, const kp_candidates *candidates,
                                   size_t partition);

/* Reports the duplicates among all that was added, and starts afresh. False when out of memory. */
KP_MUST_CHECK bool kp_grouping_flush(kp_grouping *grouping);

void kp_grouping_free(kp_grouping *grouping);

#endif

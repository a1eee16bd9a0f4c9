/* Finding the fingerprints that repeat, one partition at a time. */
#ifndef KP_KERNEL_REPEATS_H
#define KP_KERNEL_REPEATS_H

#include "kernel/findings.h"
#include "kernel/frequent.h"
#include "kernel/slices.h"
#include "value/row_set.h"

/* One for each thread. Set the members above the gap in a zeroed one. */
typedef struct kp_repeat_search {
    kp_slices slices;
    kp_found_groups *groups;        /* gets a group, without rows, for each repeated fingerprint */
    kp_row_set *rows;               /* gets the rows of those groups in wide runs; may be NULL */
    const kp_key_shape *one_number; /* to give those groups their keys; may be NULL */
    /* Each of these counts as a row that is in no run. */
    const kp_candidates *const *candidates; /* one for each store of the slices */
    /* Tables whose counts join the groups', if fingerprints lose nothing. */
    const kp_frequent *const *frequent;
    size_t frequent_count;
    /* Some runs are narrow, so fingerprints are kp_narrowed. A narrow run that has a repeat
     * `is_doubted`, and the groups' first rows mean nothing. */
    bool is_narrow;
    size_t most_listed;

    uint64_t repeating;           /* rows of the runs that are in those groups */
    KP_VECTOR(uint64_t) repeated; /* if narrow: each group's fingerprint, up to `most_listed` */
    size_t suspects;
    kp_buffer loaded;
    KP_VECTOR(uint32_t) seen;
    KP_VECTOR(uint8_t) suspected;
    KP_VECTOR(struct kp_repeat_count) tallies;
} kp_repeat_search;

/* False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_repeats_search(kp_repeat_search *search, size_t partition);

void kp_repeat_search_free(kp_repeat_search *search);

/* Adds the rows that have this fingerprint, in runs that are all wide. */
KP_MUST_CHECK bool kp_repeats_rows_of(kp_slices *slices, uint64_t fingerprint, kp_first_rows *rows);

#endif

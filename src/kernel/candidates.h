/* The real keys of rows whose fingerprints repeat, kept by partition.
 */
#ifndef KP_KERNEL_CANDIDATES_H
#define KP_KERNEL_CANDIDATES_H

#include "kernel/runs.h"

typedef struct kp_candidate {
    uint64_t fingerprint;
    kp_row_id row;
    uint64_t count; /* this row, and others with its key that are too late to be shown */
    kp_text key;
} kp_candidate;

/* Candidates on disk: where each partition starts, and the last one ends. */
typedef struct kp_candidate_segment {
    uint64_t offsets[KP_PARTITIONS + 1];
} kp_candidate_segment;

/* One for each thread. Set the members above the gap in a zeroed one. */
typedef struct kp_candidates {
    size_t row_limit; /* how many of a group's first rows are wanted */
    kp_budget budget;

    struct kp_candidate_block *blocks[KP_PARTITIONS];
    KP_VECTOR(kp_candidate_segment) segments;
    struct kp_recent_key *recent;
    uint64_t stored;
    size_t bytes; /* in the arena */
    kp_arena arena;
} kp_candidates;

/* `key` is from kp_keys_encode, and `count` as for kp_key_table_count. `twin` is the last row
 * before it that is known to have the same key, or KP_NO_ROW. These are false on failure: see
 * kp_spill_fail. */
KP_MUST_CHECK bool kp_candidates_add(kp_candidates *candidates, uint64_t fingerprint, kp_text key,
                                     kp_row_id row, uint64_t count, kp_row_id twin);

/* Takes the kept rows, whose fingerprints are made. */
KP_MUST_CHECK bool kp_candidates_add_batch(kp_candidates *candidates, kp_keys *keys,
                                           const kp_batch *batch);

typedef bool (*kp_candidates_fn)(void *context, const kp_candidate *candidates, size_t count);

/* Visits a partition's candidates, some at a time, until a visit fails. Those on disk pass through
 * `loaded`. */
KP_MUST_CHECK bool kp_candidates_each(const kp_candidates *candidates, size_t partition,
                                      kp_buffer *loaded, kp_candidates_fn visit, void *context);

/* If some have spilled, spills the rest, to make room for grouping them. */
KP_MUST_CHECK bool kp_candidates_finish(kp_candidates *candidates);

void kp_candidates_free(kp_candidates *candidates);

#endif

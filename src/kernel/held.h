/* The way in for candidates: a small table that merges the rows of a key, in front of the store.
 * Where it merges few, it is passed by. */
#ifndef KP_KERNEL_HELD_H
#define KP_KERNEL_HELD_H

#include "kernel/candidates.h"
#include "kernel/key_table.h"

/* One for each thread. Set the budget and `row_limit` of the candidates in a zeroed one. */
typedef struct kp_held {
    kp_candidates candidates;
    kp_key_table table;
    uint64_t merged; /* rows in the table */
    bool is_passed_by;
    uint64_t rows; /* that the batches stood for */
} kp_held;

/* Takes the kept rows, whose fingerprints are made. These are false on failure: see kp_spill_fail.
 */
KP_MUST_CHECK bool kp_held_add(kp_held *held, kp_keys *keys, const kp_batch *batch);

/* Moves what the table has to the candidates. */
KP_MUST_CHECK bool kp_held_flush(kp_held *held);

void kp_held_free(kp_held *held);

#endif

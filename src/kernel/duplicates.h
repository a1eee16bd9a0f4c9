/* Finds the rows that share a key, exactly.
 *
 *     kp_duplicates_add        every row, from any threads
 *     kp_duplicates_advance    finds the fingerprints that repeat, and may ask for some rows again
 *     kp_duplicates_add        those rows, and then advance again
 *
 * Different fingerprints prove different keys, so of data without duplicates next to nothing is
 * read again. Wide runs of fingerprints that lose nothing make the groups by themselves. Other rows
 * whose fingerprints repeat are grouped by their bytes. The result never depends on the seed, the
 * threads, the budget or the shortcuts that are taken, which duplicates.c lists. */
#ifndef KP_KERNEL_DUPLICATES_H
#define KP_KERNEL_DUPLICATES_H

#include "base/spill.h"
#include "kernel/findings.h"
#include "kernel/keys.h"
#include "value/row_set.h"

typedef struct kp_duplicates kp_duplicates;

typedef struct kp_duplicates_setup {
    size_t threads;
    kp_budget budget;   /* `bytes` is for each thread */
    size_t group_limit; /* how many of the largest groups to keep */
    size_t row_limit;   /* how many of each one's first rows */
    /* If it `is_ordered`, ties between groups go by their keys, and not by their first rows. */
    const kp_key_shape *shape;
    /* Zeroed, to get every row of a group, and maybe a few others; or NULL. */
    kp_row_set *suspects;
    /* How many rows will come, if all of the source's do and reading them again is cheap, or 0. */
    uint64_t rereadable_rows;
    /* After so many rows, those that seem not to repeat go to narrow runs: see runs.h. */
    uint64_t wide_rows;
    /* For copies of keys, if reading a few rows again costs about as much as all; else NULL. Then
     * all runs are wide. */
    const char *log_folder;
} kp_duplicates_setup;

/* NULL when out of memory. */
kp_duplicates *kp_duplicates_new(const kp_duplicates_setup *setup);

/* May come before the load of a batch's `rows`, to leave fewer of them: see kp_keys_condense. */
void kp_duplicates_condense(const kp_duplicates *duplicates, kp_keys *keys, const kp_batch *batch,
                            kp_mask *rows);

/* Takes the kept rows of loaded keys. Each thread has its own `worker`, below `threads`. */
KP_MUST_CHECK kp_status kp_duplicates_add(kp_duplicates *duplicates, size_t worker, kp_keys *keys,
                                          const kp_batch *batch, kp_error *error);

/* Sets `wanted` to the rows to add again, or to NULL when the groups are final. */
KP_MUST_CHECK kp_status kp_duplicates_advance(kp_duplicates *duplicates, const uint64_t *file_rows,
                                              size_t file_count, const kp_row_set **wanted,
                                              kp_error *error);

/* The number of rows in the first pass. */
uint64_t kp_duplicates_rows(const kp_duplicates *duplicates);

const kp_found_groups *kp_duplicates_groups(const kp_duplicates *duplicates);

/* Hands the groups over to the caller. */
kp_found_groups kp_duplicates_take_groups(kp_duplicates *duplicates);

/* Accepts NULL. */
void kp_duplicates_free(kp_duplicates *duplicates);

#endif

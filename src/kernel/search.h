/* What the lanes of a kp_duplicates hold, and the steps that work on all of them between reads. No
 * add may overlap a step, which starts its own workers; they share out the partitions. */
#ifndef KP_KERNEL_SEARCH_H
#define KP_KERNEL_SEARCH_H

#include "base/workers.h"
#include "kernel/bloom.h"
#include "kernel/duplicates.h"
#include "kernel/frequent.h"
#include "kernel/held.h"

/* A worker adds only to its own. */
typedef struct kp_lane {
    alignas(KP_CACHE_LINE) uint64_t rows; /* of this read */
    kp_loss loss;
    kp_frequent frequent;
    kp_runs runs;
    kp_watcher watcher;
    kp_held held;
    kp_found_groups groups;
} kp_lane;

typedef struct kp_search {
    kp_duplicates_setup setup;
    kp_lane *lanes;
    kp_runs **runs;                   /* of each lane */
    const kp_candidates **candidates; /* likewise */
    const kp_frequent **frequent;     /* likewise */
    kp_arena arena;

    /* Set by kp_search_gather. */
    uint64_t rows[KP_RUN_DROPPED]; /* in all runs of each kind */
    uint64_t held_rows;
    bool is_exact; /* once all runs are wide, fingerprints alone make the groups */

    /* If it has words: all fingerprints that repeat. Of the suspects, only rows with those count.
     */
    kp_bloom repeated;
    kp_found_groups groups;
    atomic_size_t next_task;
} kp_search;

/* Takes a zeroed one. Free it even after a failure, which is for lack of memory. */
KP_MUST_CHECK bool kp_search_init(kp_search *search, const kp_duplicates_setup *setup);

/* Whether the groups to keep fit in memory, however many rows repeat. If not, the search must count
 * those rows first, and so none may be held. */
bool kp_search_can_list_any(const kp_search *search);

/* Finishes the runs. */
KP_MUST_CHECK kp_status kp_search_gather(kp_search *search, kp_error *error);

static inline uint64_t kp_search_rows_in_runs(const kp_search *search) {
    return search->rows[KP_RUN_WIDE] + search->rows[KP_RUN_NARROW];
}

/* Whether the groups are final only once kp_search_confirm has run. */
static inline bool kp_search_confirms(const kp_search *search) {
    return !search->is_exact || search->rows[KP_RUN_NARROW] > 0;
}

/* Whether to read the rows of narrow runs into wide ones first. */
bool kp_search_prefers_wide(const kp_search *search, bool has_seen_repeats);

/* Finds the fingerprints that repeat, and frees the runs. `suspects` is empty, and is NULL
 * unless the search confirms and has runs. It gets every row that may be in a group, but those that
 * are held. `certain`, likewise, gets those of them that are known to have such a fingerprint; it
 * may be the same set. */
KP_MUST_CHECK kp_status kp_search_run(kp_search *search, kp_row_set *suspects, kp_row_set *certain,
                                      kp_error *error);

/* Groups the candidates by their bytes, and frees them. */
KP_MUST_CHECK kp_status kp_search_confirm(kp_search *search, kp_error *error);

void kp_search_free(kp_search *search);

#endif

/* Matches the keys of a table's own rows with those of other tables, exactly, in memory that
 * follows the own rows, and spilling past that.
 *
 *     kp_matches_add_own      every own row, from any threads
 *     kp_matches_turn
 *     kp_matches_add_other    every row of the others that may have such a key, from any threads
 *     kp_matches_finish
 *
 * Both sides become candidates, but the others' only if their fingerprints pass a sieve of the own.
 * Each partition is then grouped by the keys' bytes. */
#ifndef KP_KERNEL_MATCHES_H
#define KP_KERNEL_MATCHES_H

#include "kernel/candidates.h"
#include "kernel/findings.h"

typedef struct kp_matches kp_matches;

typedef struct kp_matches_setup {
    size_t threads;
    kp_budget budget; /* `bytes` is for each thread */
    size_t group_limit;
    size_t row_limit;
    /* A group is the own rows of a key that the others lack. Else it is the rows of a key that is
     * in an own row, and in any further one. */
    bool seeks_missing;
    bool is_one_text; /* the key is */
    bool marks_rows;  /* `finish` will be given a set */
} kp_matches_setup;

/* NULL when out of memory. */
kp_matches *kp_matches_new(const kp_matches_setup *setup);

/* Take the kept rows of loaded keys. `first_file` is added to the files of the others' ids, so that
 * several tables can be told apart. These are false on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_matches_add_own(kp_matches *matches, size_t worker, kp_keys *keys,
                                      const kp_batch *batch);
KP_MUST_CHECK bool kp_matches_add_other(kp_matches *matches, size_t worker, kp_keys *keys,
                                        const kp_batch *batch, size_t first_file);

/* It may be left out when no others will come. `has_many_others` is false when so few will that a
 * sieve is not worth making. */
KP_MUST_CHECK bool kp_matches_turn(kp_matches *matches, bool has_many_others);

/* After the turn: drops those kept rows of the others that can't match, and makes the fingerprints
 * of the rest. */
void kp_matches_sift(const kp_matches *matches, kp_keys *keys);

/* Visits the own candidates, by partition. */
KP_MUST_CHECK bool kp_matches_each_own(const kp_matches *matches, kp_candidates_fn visit,
                                       void *context);

/* Visits each of their keys once, until a visit is false. */
KP_MUST_CHECK bool kp_matches_each_own_key(kp_matches *matches,
                                           bool (*visit)(void *context, kp_text key),
                                           void *context);

/* Fills zeroed `groups`, and adds every own row of every group to `marked`, unless that is NULL. */
KP_MUST_CHECK kp_status kp_matches_finish(kp_matches *matches, kp_found_groups *groups,
                                          kp_row_set *marked, kp_error *error);

/* Accepts NULL. */
void kp_matches_free(kp_matches *matches);

#endif

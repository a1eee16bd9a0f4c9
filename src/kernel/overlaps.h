/* Finds the rows whose period overlaps that of another row with their key, in any amount of memory.
 * Rows are sorted by key and start, and one walk through them finds the chains of periods in which
 * each starts before an earlier one has ended. Add from any threads, then finish. */
#ifndef KP_KERNEL_OVERLAPS_H
#define KP_KERNEL_OVERLAPS_H

#include "kernel/matches.h"
#include "value/bound.h"

typedef struct kp_overlaps kp_overlaps;

/* It holds its start, and not its end, which is later. */
typedef struct kp_period {
    kp_bound_order start;
    kp_bound_order end;
    bool is_other; /* as in kp_matches: only chains with an own row make a group */
} kp_period;

/* NULL when out of memory. */
kp_overlaps *kp_overlaps_new(const kp_matches_setup *setup);

/* Takes a kept row whose fingerprint is made. False on failure: see kp_spill_fail. */
KP_MUST_CHECK bool kp_overlaps_add(kp_overlaps *overlaps, size_t worker, kp_keys *keys, size_t row,
                                   kp_row_id id, const kp_period *period);

/* As kp_matches_finish. `poll` may end the walk. */
KP_MUST_CHECK kp_status kp_overlaps_finish(kp_overlaps *overlaps, kp_found_groups *groups,
                                           kp_row_set *marked,
                                           kp_status (*poll)(void *context, kp_error *error),
                                           void *context, kp_error *error);

/* Accepts NULL. */
void kp_overlaps_free(kp_overlaps *overlaps);

#endif

/* Choosing which combinations to try.
 *
 * Two rows that agree on some columns show that every key has one of the others. So the keys are
 * the minimal hitting sets of such differences, and a hitting set of those known so far is either a
 * key or yields a new difference: see Birnick et al., "Hitting Set Enumeration with Partial
 * Information for Unique Column Combination Discovery" (VLDB 2020). We go through the sizes in
 * turn, so that a search that is cut short still has only minimal keys, and all of the smallest. */
#ifndef KP_DISCOVER_SEARCH_H
#define KP_DISCOVER_SEARCH_H

#include "discover/trials.h"

enum { KP_MOST_KEYS = 100000 };

/* Stops at `deadline`, a time as of kp_now, or at KP_MOST_KEYS. Every key of up to `complete_size`
 * fields has then been found. */
KP_MUST_CHECK kp_status kp_keys_search(kp_trials *trials, size_t most_fields, int64_t deadline,
                                       size_t *complete_size, kp_error *error);

#endif

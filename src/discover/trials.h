/* Trying combinations of columns. The sample refutes most. If it holds every row it proves the
 * rest, and otherwise the kernel does, several in one read of the table. */
#ifndef KP_DISCOVER_TRIALS_H
#define KP_DISCOVER_TRIALS_H

#include "discover/clusters.h"
#include "engine/work.h"

typedef struct kp_key {
    const size_t *columns; /* in order */
    size_t count;
    uint64_t anomalous;
} kp_key;

/* Set the first four members of a zeroed one. */
typedef struct kp_trials {
    kp_work *work;
    const kp_sampling *sampling;
    const kp_sample *sample;
    uint64_t allowed; /* rows that may break a key */

    KP_VECTOR(kp_key) keys;
    KP_VECTOR(uint64_t) differences; /* sets of columns, end to end: every key meets them all */
    bool has_equal_rows;             /* so many that nothing is a key */

    KP_VECTOR(kp_key) unproved;
    kp_clusters *clusters;
    kp_arena arena;
} kp_trials;

/* Adds a key or a difference, now or by the next kp_trials_settle. */
KP_MUST_CHECK kp_status kp_trials_try(kp_trials *trials, const size_t *columns, size_t count,
                                      kp_error *error);

KP_MUST_CHECK kp_status kp_trials_settle(kp_trials *trials, kp_error *error);

void kp_trials_free(kp_trials *trials);

#endif

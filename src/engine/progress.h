/* Tells the caller how far a run has come, and hears whether to go on. */
#ifndef KP_ENGINE_PROGRESS_H
#define KP_ENGINE_PROGRESS_H

#include "source/source.h"

#include <stdatomic.h>

/* Set the first two members of a zeroed one. */
typedef struct kp_progress {
    kp_progress_fn tell; /* or NULL */
    void *context;
    char step[256];
    _Atomic(uint64_t) done;
    atomic_bool is_telling;
    atomic_bool is_cancelled; /* so that every thread hears of it */
} kp_progress;

/* Starts a step, such as "Reading" "orders". Fails when the caller cancels. */
KP_MUST_CHECK kp_status kp_progress_begin(kp_progress *progress, const char *doing,
                                          const char *container, kp_error *error);

/* Adds a share of the step, from any thread. Fails when the caller cancels. */
KP_MUST_CHECK kp_status kp_progress_add(kp_progress *progress, double share, kp_error *error);

/* Fails when the caller cancels. For long work whose share is unknown. */
KP_MUST_CHECK kp_status kp_progress_poll(kp_progress *progress, kp_error *error);

/* A read of the source as one whole step. */
KP_MUST_CHECK kp_status kp_progress_read(kp_progress *progress, const char *doing,
                                         kp_source *source, const kp_read *read, kp_error *error);

#endif

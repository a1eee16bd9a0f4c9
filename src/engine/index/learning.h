/* Reading the files that an index doesn't know, for the fingerprints of their keys. */
#ifndef KP_ENGINE_INDEX_LEARNING_H
#define KP_ENGINE_INDEX_LEARNING_H

#include "engine/index/segment.h"
#include "engine/task.h"
#include "kernel/text_hashes.h"

/* The kernel's fingerprints of short keys can be turned back into those. These can't. */
static inline uint64_t kp_stored_fingerprint(uint64_t fingerprint) {
    return kp_mix(fingerprint) + fingerprint;
}

/* Set the first three members of a zeroed one. */
typedef struct kp_learning {
    kp_task *task;
    kp_task_input *input;
    kp_indexed_file *files; /* one for each of the source's */

    kp_runs **runs; /* one for each thread */
    kp_key_shape shape;
    struct kp_learning_lane *lanes;
    kp_arena arena;
} kp_learning;

/* Reads the files that are `wanted`, fills in their entries of `files`, and finishes the runs. It
 * fails as a read of all files would. A file that gives a warning or a doubt loses its stamp, since
 * later runs must give those too. */
KP_MUST_CHECK kp_status kp_learning_read(kp_learning *learning, const bool *wanted,
                                         kp_error *error);

void kp_learning_free(kp_learning *learning);

#endif

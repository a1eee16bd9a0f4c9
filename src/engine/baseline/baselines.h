/* The baselines of one run: the one that it is held to, and the one that it writes.
 *
 * Call order: open; for each task, claim when it is bound and apply when it is judged; save; free.
 * All of them do nothing for a run, or a task, that has no baseline. */
#ifndef KP_ENGINE_BASELINE_BASELINES_H
#define KP_ENGINE_BASELINE_BASELINES_H

#include "engine/baseline/baseline.h"
#include "engine/task.h"

#include <sys/stat.h>

/* A task's part in them. */
typedef struct kp_baseline_claim {
    const kp_result *result;
    json_t *definition;
    const kp_baseline_entry *known; /* what it is held to, or NULL */
} kp_baseline_claim;

typedef struct kp_baselines {
    kp_baseline known; /* no `path` when the run is held to none */
    kp_baseline made;  /* no `path` when it writes none */
    kp_baseline other; /* what the file to write holds, unless that is `known` */
    kp_baseline *held; /* `known` or `other` */
    struct stat held_facts;
    KP_VECTOR(kp_baseline_claim *) claims;
    kp_text_index by_container; /* the first of those with each name */
    kp_text_index by_check;
} kp_baselines;

/* A run that writes the file that it is held to only takes from it. */
static inline bool kp_baselines_ratchet(const kp_baselines *baselines) {
    return baselines->held == &baselines->known;
}

/* Reads the files of the engine's options, and sets its `baselines`. Free them even on failure. */
KP_MUST_CHECK kp_status kp_baselines_open(kp_engine *engine, kp_error *error);

/* Sets the `baseline` of a task that compares keys. Fails if the baseline was not made for it. */
KP_MUST_CHECK kp_status kp_baselines_claim(kp_task *task, kp_error *error);

/* Records the task's groups, and judges it again by those that are new. Needs its `suspects`. */
KP_MUST_CHECK kp_status kp_baselines_apply(kp_task *task, kp_error *error);

/* A failure to write becomes one of the report's errors. */
KP_MUST_CHECK kp_status kp_baselines_save(kp_engine *engine, kp_error *error);

/* Accepts NULL. */
void kp_baselines_free(kp_baselines *baselines);

#endif

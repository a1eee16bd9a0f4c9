/* A workflow's constraints at work on the instances of its view, as Unique checks. */
#ifndef KP_WORKFLOW_VALIDATION_H
#define KP_WORKFLOW_VALIDATION_H

#include "engine/work.h"
#include "workflow/view.h"

/* It starts zeroed and must not move. Task N of `work` is for rule N of `view`. */
typedef struct kp_validation {
    kp_engine engine;
    kp_work work;
    const kp_view *view;  /* in the report's arena */
    const kp_field *time; /* or NULL */
} kp_validation;

/* Starts the engine and reads the workflow's definition. */
KP_MUST_CHECK kp_status kp_validation_begin(kp_validation *validation, kp_store *store,
                                            const kp_workflow *workflow,
                                            const kp_run_options *options, kp_error *error);

/* Counts by value. Then sets `time` and the source's `identity`. Fails
 * if any constraint can't be checked. */
KP_MUST_CHECK kp_status kp_validation_count(kp_validation *validation, kp_error *error);

typedef struct kp_rule_counts {
    uint64_t instances;
    uint64_t distinct_values;
    uint64_t duplicated_values;
    uint64_t duplicated_instances;
} kp_rule_counts;

/* The figures of a rule that has been counted. */
kp_rule_counts kp_validation_counts(const kp_validation *validation, size_t rule);

/* Frees the engine's report too, unless that is set to NULL. */
void kp_validation_free(kp_validation *validation);

#endif

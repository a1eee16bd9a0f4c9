/* Runs of workflows, and the records that they write. */
#ifndef KP_STORE_RECORDS_H
#define KP_STORE_RECORDS_H

#include "store/deployment.h"

typedef struct kp_stored_run {
    const kp_workflow *workflow;
    const char *job_run_id;
    int64_t started; /* epoch milliseconds; the time of its records */
    int64_t id;
} kp_stored_run;

typedef struct kp_record {
    const char *external_id;
    const char *rule_set_id;
    const char *rule_set_version;
    const char *rule_id;
    const char *group_violation_type; /* NULL for a single violation */
    const char *focus_node;           /* NULL for a summary */
    const char *dimensions;           /* a JSON array */
    const char *content_hash;         /* of an instance that has no time; else NULL */
    const char *first_hash;           /* likewise, as the first release made it */
    const char *body;                 /* the JSON object, without its two times */
} kp_record;

/* NULL matches anything. */
typedef struct kp_record_filter {
    const char *rule_id;
    const char *job_run_id;
    const char *validation_type;
    const char *group_violation_type;
    const char *focus_node;
    const char *dimension;
    const char *workflow;
    bool is_standing; /* among what the last completed runs found, rather than what runs posted */
} kp_record_filter;

/* Zeroed, it is all of the records, oldest first. */
typedef struct kp_record_range {
    bool is_newest_first;
    int64_t offset;
    int64_t limit;
} kp_record_range;

KP_MUST_CHECK kp_status kp_store_has_job_run_id(kp_store *store, const char *job_run_id, bool *has,
                                                kp_error *error);

/* Sets the run's `id`. */
KP_MUST_CHECK kp_status kp_store_start_run(kp_store *store, kp_stored_run *run, kp_error *error);

KP_MUST_CHECK kp_status kp_store_finish_run(kp_store *store, const kp_stored_run *run,
                                            const char *outcome, const char *result,
                                            kp_error *error);

/* Whether the workflow's latest record for the rule set version and focus node is of the instance
 * as it is now: by `content_hash` if the record has one, else by when the instance was `updated`.
 */
KP_MUST_CHECK kp_status kp_store_has_reported(kp_store *store, const kp_workflow *workflow,
                                              const kp_record *record, int64_t updated, bool *has,
                                              kp_error *error);

KP_MUST_CHECK kp_status kp_store_post(kp_store *store, const kp_stored_run *run,
                                      const kp_record *record, kp_error *error);

/* On a mutable stream, drops the workflow's summaries that this run has not written again. */
KP_MUST_CHECK kp_status kp_store_drop_stale(kp_store *store, const kp_stored_run *run,
                                            kp_error *error);

/* A workflow's standing records are all that its last completed run found, posted or not. */
KP_MUST_CHECK kp_status kp_store_clear_standing(kp_store *store, const kp_workflow *workflow,
                                                kp_error *error);
KP_MUST_CHECK kp_status kp_store_add_standing(kp_store *store, const kp_stored_run *run,
                                              const kp_record *record, kp_error *error);

typedef kp_status (*kp_record_fn)(void *context, const char *json, kp_error *error);

KP_MUST_CHECK kp_status kp_store_count_records(kp_store *store, const kp_record_filter *filter,
                                               int64_t *count, kp_error *error);

KP_MUST_CHECK kp_status kp_store_list_records(kp_store *store, const kp_record_filter *filter,
                                              kp_record_range range, kp_record_fn take,
                                              void *context, kp_error *error);

#endif

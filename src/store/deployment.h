/* What deploys have stored: published rule sets, streams and workflows. */
#ifndef KP_STORE_DEPLOYMENT_H
#define KP_STORE_DEPLOYMENT_H

#include "model/rule_set.h"
#include "store/store.h"

/* Zeroed when there is no such run. */
typedef struct kp_past_run {
    int64_t started; /* epoch milliseconds */
    const char *job_run_id;
    const char *result; /* as JSON; NULL while it is unfinished */
} kp_past_run;

typedef struct kp_workflow {
    int64_t id;
    const char *name;
    const char *view;
    const char *file;       /* the view's, as an absolute path */
    const char *definition; /* that file's text when it was deployed */
    const char *stream;
    bool is_mutable;
    const char *cron; /* or NULL */
    int64_t next_run; /* epoch milliseconds; 0 for never */
    const char *last_outcome;
    kp_past_run last;
    kp_past_run last_completed; /* it passed, or found duplicates */
} kp_workflow;

typedef KP_VECTOR(kp_workflow) kp_workflows;

/* Fills in the parts of the rule set with that `id` and `version`: none, if it is not published. */
KP_MUST_CHECK kp_status kp_store_find_rule_set(kp_store *store, kp_rule_set *set, kp_arena *arena,
                                               kp_error *error);
KP_MUST_CHECK kp_status kp_store_publish(kp_store *store, const kp_rule_set *set, kp_error *error);

/* `is_as_asked` is false when the stream has records and is of the other kind. */
KP_MUST_CHECK kp_status kp_store_declare_stream(kp_store *store, const char *name, bool is_mutable,
                                                bool *is_as_asked, kp_error *error);

/* Replaces the list with those that are not retired, by name. */
KP_MUST_CHECK kp_status kp_store_list_workflows(kp_store *store, kp_arena *arena,
                                                kp_workflows *workflows, kp_error *error);

/* NULL when the list has none of that name. */
const kp_workflow *kp_workflow_named(const kp_workflows *workflows, const char *name);

KP_MUST_CHECK kp_status kp_store_save_workflow(kp_store *store, const kp_workflow *workflow,
                                               kp_error *error);
KP_MUST_CHECK kp_status kp_store_retire(kp_store *store, const kp_workflow *workflow,
                                        kp_error *error);

/* Has no effect if a deploy has changed the workflow's cron meanwhile. */
KP_MUST_CHECK kp_status kp_store_reschedule(kp_store *store, const kp_workflow *workflow,
                                            int64_t next_run, kp_error *error);

#endif

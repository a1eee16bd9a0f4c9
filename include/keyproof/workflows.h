/* Uniqueness that is declared in SHACL: deploy it, run it, and read its records.
 *
 * Each call opens the state file, and closes it before it returns. Any number of threads and
 * processes may use one file. Results are JSON objects, as the command prints them. */
#ifndef KEYPROOF_WORKFLOWS_H
#define KEYPROOF_WORKFLOWS_H

#include <keyproof/keyproof.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KP_DEFAULT_STATE ".keyproof/state.db"

typedef enum kp_log_level { KP_LOG_INFO, KP_LOG_WARNING, KP_LOG_ERROR } kp_log_level;

/* A workflow, as a deploy, a listing or a run gives it. What a call does not tell is NULL or 0.
 * Later releases only add members at the end. */
typedef struct kp_workflow_result {
    const char *json; /* what `on_result` is given */
    const char *name;
    const char *cron;
    int64_t next_run;   /* epoch milliseconds */
    const char *action; /* of a deploy */
    int64_t last_run;
    const char *last_outcome;
    const char *error_code; /* of a run that could not be made */
    const char *error_message;
} kp_workflow_result;

/* Start from KP_WORKFLOW_OPTIONS_INIT. Later releases only add members at the end. */
typedef struct kp_workflow_options {
    size_t size;               /* sizeof(kp_workflow_options), as the caller was compiled */
    const char *state;         /* NULL: KP_DEFAULT_STATE */
    int64_t now;               /* epoch milliseconds; 0: the system's clock */
    const kp_run_options *run; /* for its threads, temporary folder and progress; or NULL */
    /* Either may be NULL. The text is valid during the call. Returning false ends a listing with
     * KP_ERROR_CANCELLED. */
    bool (*on_result)(void *context, const char *json);
    void (*on_log)(void *context, kp_log_level level, const char *message);
    void *context;
    /* Unless it is NULL, it takes the place of `on_result` for all but records. */
    bool (*on_workflow)(void *context, const kp_workflow_result *result);
} kp_workflow_options;

#define KP_WORKFLOW_OPTIONS_INIT \
    { .size = sizeof(kp_workflow_options) }

/* Makes the state match a project's folder, wholly or not at all. Gives a result for each workflow
 * that it creates, updates, leaves unchanged or retires. */
KP_API KP_MUST_CHECK kp_status kp_workflows_deploy(const kp_workflow_options *options,
                                                   const char *folder, bool is_dry_run,
                                                   kp_error *error);

/* Gives a result for each workflow, by name. */
KP_API KP_MUST_CHECK kp_status kp_workflows_list(const kp_workflow_options *options,
                                                 kp_error *error);

/* Runs one workflow, and gives one result. With a NULL `job_run_id`, it mints one. A run that fails
 * is no error of this call: its result and the log hold the cause. */
KP_API KP_MUST_CHECK kp_status kp_workflows_run(const kp_workflow_options *options,
                                                const char *name, const char *job_run_id,
                                                kp_outcome *outcome, kp_error *error);

/* Likewise for each workflow whose time has come and that is not running. `outcome` is the worst.
 */
KP_API KP_MUST_CHECK kp_status kp_workflows_run_due(const kp_workflow_options *options,
                                                    kp_outcome *outcome, kp_error *error);

/* Runs a workflow's constraints as checks, with all of `options->run`, and stores nothing. */
KP_API KP_MUST_CHECK kp_status kp_workflows_check(const kp_workflow_options *options,
                                                  const char *name, kp_report **report,
                                                  kp_error *error);

/* Gives a result for each record, oldest first. `filter_json` is NULL, or an object with any of
 * ruleId, jobRunId, validationType, groupViolationType, focusNode and dimension. */
KP_API KP_MUST_CHECK kp_status kp_workflows_records(const kp_workflow_options *options,
                                                    const char *filter_json, kp_error *error);

#ifdef __cplusplus
}
#endif

#endif

/* A run holds its workflow's lock throughout. It writes twice: its id when it starts, and then its
 * records, its result and its next time together. */
#include "base/json_out.h"
#include "workflow/cron.h"
#include "workflow/record.h"
#include "workflow/session.h"

#include <inttypes.h>

typedef struct tally {
    uint64_t posted;
    uint64_t suppressed;
    bool is_truncated;
} tally;

typedef struct run {
    kp_session *session;
    bool is_scheduled;
    bool is_skipped;
    const char *error_code; /* for a failure of the step in hand */
    kp_workflow workflow;
    kp_stored_run stored;
    kp_validation validation;
    kp_findings findings;
    KP_VECTOR(kp_record) records;
    tally *tallies; /* by rule */
    kp_outcome outcome;
    const char *result;
} run;

static bool is_due(const kp_session *session, const kp_workflow *workflow) {
    return workflow->next_run != 0 && workflow->next_run <= kp_session_now(session);
}

static kp_status find(run *job, const char *name) {
    job->error_code = "STATE_ERROR";
    KP_TRY(kp_session_refresh(job->session));
    job->error_code = "UNKNOWN_WORKFLOW";
    return kp_session_find(job->session, name, &job->workflow);
}

static kp_status claim(run *job, const char *name) {
    kp_session *session = job->session;
    KP_TRY(find(job, name));
    job->error_code = "STATE_ERROR";
    bool is_ours = false;
    KP_TRY(kp_store_lock(session->store, job->workflow.id, &is_ours, session->error));
    if (!is_ours && job->is_scheduled) {
        kp_session_log(session, KP_LOG_INFO, "%s is due, but still running", name);
        job->is_skipped = true;
        return KP_OK;
    }
    if (!is_ours) {
        job->error_code = "ALREADY_RUNNING";
        return KP_FAIL(session->error, KP_ERROR_USAGE,
                       "%s is already running; wait for that run to end", name);
    }
    /* Another process may have made the due run since we looked. */
    KP_TRY(find(job, name));
    job->is_skipped = job->is_scheduled && !is_due(session, &job->workflow);
    return KP_OK;
}

static kp_status register_run(run *job) {
    kp_session *session = job->session;
    kp_stored_run *stored = &job->stored;
    bool is_taken = stored->job_run_id == NULL;
    for (int64_t second = stored->started / 1000; is_taken; second++) {
        stored->job_run_id = kp_arena_printf(&session->arena, "job_%s_uniqueness_%" PRId64,
                                             job->workflow.view, second);
        KP_TRY_ALLOC(stored->job_run_id, session->error);
        KP_TRY(
            kp_store_has_job_run_id(session->store, stored->job_run_id, &is_taken, session->error));
    }
    return kp_store_start_run(session->store, stored, session->error);
}

static kp_status start(run *job) {
    kp_session *session = job->session;
    job->error_code = "STATE_ERROR";
    job->stored.workflow = &job->workflow;
    job->stored.started = kp_session_now(session);
    KP_TRY(kp_store_begin(session->store, session->error));
    const kp_status status = kp_store_end(session->store, register_run(job), session->error);
    if (status != KP_OK) {
        job->stored.id = 0;
        return status;
    }
    kp_session_log(session, KP_LOG_INFO, "[aggregate_uniqueness] start workflow=%s job_run_id=%s",
                   job->workflow.name, job->stored.job_run_id);
    return KP_OK;
}

static const char *rule_id(const run *job, size_t rule) {
    return kp_result_name(kp_report_result(job->validation.engine.report, rule));
}

static kp_status investigate(run *job) {
    kp_session *session = job->session;
    job->error_code = "INVALID_DEFINITION";
    KP_TRY(kp_validation_begin(&job->validation, session->store, &job->workflow,
                               session->options.run, session->error));
    kp_run_options *options = &job->validation.engine.options;
    options->example_groups = KP_MOST_VALUES;
    options->example_rows = KP_MOST_INSTANCES;
    options->failed_rows = NULL;
    /* A run has no such option, and this holds back the engine's advice to use it. */
    kp_report *report = job->validation.engine.report;
    for (size_t rule = 0; rule < report->results.count; rule++) {
        report->results.items[rule].check.fail_on_empty = true;
    }
    job->error_code = "SOURCE_ERROR";
    KP_TRY(kp_validation_count(&job->validation, session->error));
    for (size_t rule = 0; rule < report->results.count; rule++) {
        KP_TRY_ALLOC(kp_validation_counts(&job->validation, rule).instances > 0 ||
                         kp_notes_add(&report->warnings,
                                      "the rule %s passes only because no instance has a value; if "
                                      "some should, see to 'source' and 'instance_spaces' in %s",
                                      rule_id(job, rule), job->workflow.file),
                     session->error);
    }
    return kp_findings_gather(&job->validation, &job->findings, session->error);
}

/* Every finding stands. None is posted before all are decided, so that only earlier runs suppress.
 */
static kp_status choose_records(run *job) {
    kp_session *session = job->session;
    job->tallies = KP_NEW(&session->arena, tally, job->validation.view->rule_count);
    KP_TRY_ALLOC(job->tallies, session->error);
    for (size_t index = 0; index < job->findings.count; index++) {
        const kp_finding *finding = &job->findings.items[index];
        kp_record record;
        KP_TRY_ALLOC(kp_record_make(&job->validation, finding, job->stored.job_run_id, &record),
                     session->error);
        KP_TRY(kp_store_add_standing(session->store, &job->stored, &record, session->error));
        bool is_repeat = false;
        if (finding->instance != NULL) {
            KP_TRY(kp_store_has_reported(session->store, &job->workflow, &record,
                                         finding->instance->updated, &is_repeat, session->error));
        }
        KP_TRY_ALLOC(is_repeat || KP_PUSH(job->records, record), session->error);
        tally *own = &job->tallies[finding->rule];
        own->posted += !is_repeat;
        own->suppressed += is_repeat;
        own->is_truncated |= finding->type != KP_PASS && finding->instance == NULL;
        job->outcome = finding->type != KP_PASS ? KP_OUTCOME_FAILED : job->outcome;
    }
    return KP_OK;
}

static void put_rule_result(const run *job, size_t rule, kp_buffer *json) {
    const kp_rule_counts counts = kp_validation_counts(&job->validation, rule);
    kp_buffer_add(json, rule > 0 ? ", {" : "{");
    kp_json_put_member(json, "ruleId", rule_id(job, rule));
    kp_json_put_member(json, "property", job->validation.view->rules[rule].property);
    kp_buffer_add(json, ", \"result\": {");
    kp_json_put_count(json, "returnedBuckets", counts.distinct_values);
    kp_json_put_count(json, "violatingBuckets", counts.duplicated_values);
    kp_json_put_count(json, "recordsPosted", job->tallies[rule].posted);
    kp_json_put_count(json, "recordsSuppressed", job->tallies[rule].suppressed);
    kp_json_put_flag(json, "truncated", job->tallies[rule].is_truncated);
    kp_buffer_add(json, "}}");
}

static const char *result_json(const run *job, const char *name) {
    const bool has_failed = job->outcome == KP_OUTCOME_ERROR;
    kp_buffer json = {0};
    kp_buffer_add(&json, "{");
    kp_json_put_member(&json, "workflow", name);
    kp_json_put_member(&json, "job_run_id", job->stored.job_run_id);
    kp_json_put_count(&json, "recordsPosted", has_failed ? 0 : job->records.count);
    kp_json_put_count(&json, "recordsSuppressed",
                      has_failed ? 0 : job->findings.count - job->records.count);
    kp_buffer_add(&json, ", \"globalRuleResults\": [");
    for (size_t rule = 0; !has_failed && rule < job->validation.view->rule_count; rule++) {
        put_rule_result(job, rule, &json);
    }
    kp_buffer_add(&json, "]");
    if (has_failed) {
        kp_buffer_add(&json, ", \"error\": {");
        kp_json_put_member(&json, "code", job->error_code);
        kp_json_put_member(&json, "message", job->session->error->message);
        kp_buffer_add(&json, "}");
    }
    kp_buffer_add(&json, "}");
    return kp_arena_take(&job->session->arena, &json);
}

/* The next time follows the start, so that times missed during a long run are made up too. */
static kp_status finish(const run *job, kp_error *error) {
    static const char *const outcomes[] = {[KP_OUTCOME_PASSED] = "passed",
                                           [KP_OUTCOME_FAILED] = "failed",
                                           [KP_OUTCOME_ERROR] = "error"};
    kp_store *store = job->session->store;
    KP_TRY_ALLOC(job->result, error);
    if (job->is_scheduled) {
        int64_t next_run = 0;
        KP_TRY(kp_cron_next(job->workflow.cron, job->stored.started, &next_run, error));
        KP_TRY(kp_store_reschedule(store, &job->workflow, next_run, error));
    }
    return kp_store_finish_run(store, &job->stored, outcomes[job->outcome], job->result, error);
}

static kp_status post(run *job) {
    kp_session *session = job->session;
    KP_TRY(kp_store_clear_standing(session->store, &job->workflow, session->error));
    KP_TRY(choose_records(job));
    for (size_t index = 0; index < job->records.count; index++) {
        KP_TRY(kp_store_post(session->store, &job->stored, &job->records.items[index],
                             session->error));
    }
    KP_TRY(kp_store_drop_stale(session->store, &job->stored, session->error));
    job->result = result_json(job, job->workflow.name);
    return finish(job, session->error);
}

static kp_status attempt(run *job, const char *name) {
    kp_session *session = job->session;
    const char *given_id = job->stored.job_run_id;
    if (given_id != NULL && kp_text_trim(kp_text_of(given_id)).size == 0) {
        job->error_code = "MISSING_JOB_RUN_ID";
        return KP_FAIL(session->error, KP_ERROR_USAGE,
                       "the job run id is empty; give one, or leave it out to have one minted");
    }
    KP_TRY(claim(job, name));
    if (job->is_skipped) {
        return KP_OK;
    }
    KP_TRY(start(job));
    KP_TRY(investigate(job));
    job->error_code = "STATE_ERROR";
    KP_TRY(kp_store_begin(session->store, session->error));
    return kp_store_end(session->store, post(job), session->error);
}

static void log_outcomes(const run *job) {
    for (size_t rule = 0; rule < job->validation.view->rule_count; rule++) {
        const kp_rule_counts counts = kp_validation_counts(&job->validation, rule);
        const tally *own = &job->tallies[rule];
        kp_session_log(job->session, KP_LOG_INFO,
                       "[aggregate_uniqueness] outcome ruleId=%s returnedBuckets=%" PRIu64
                       " violatingBuckets=%" PRIu64 " recordsPosted=%" PRIu64
                       " recordsSuppressed=%" PRIu64 " truncated=%s",
                       rule_id(job, rule), counts.distinct_values, counts.duplicated_values,
                       own->posted, own->suppressed, own->is_truncated ? "true" : "false");
    }
}

static void note_failure(run *job, const char *name, kp_status status) {
    kp_session *session = job->session;
    job->outcome = KP_OUTCOME_ERROR;
    job->error_code = status == KP_ERROR_MEMORY      ? "OUT_OF_MEMORY"
                      : status == KP_ERROR_CANCELLED ? "CANCELLED"
                                                     : job->error_code;
    job->result = result_json(job, name);
    kp_session_log(session, KP_LOG_ERROR, "%s: %s", job->error_code, session->error->message);
    /* If the state can't take this either, the run stays unfinished, and due. */
    kp_error other;
    if (job->stored.id != 0 && kp_store_begin(session->store, &other) == KP_OK &&
        kp_store_end(session->store, finish(job, &other), &other) != KP_OK) {
        kp_session_log(session, KP_LOG_WARNING, "the failure is not noted in the state file");
    }
}

/* Makes `outcome` no better than the run's. */
static kp_status perform(run *job, const char *name, kp_outcome *outcome) {
    kp_session *session = job->session;
    const kp_status status = attempt(job, name);
    kp_report *report = job->validation.engine.report; /* NULL when the run never began */
    if (report != NULL) {
        kp_session_warn(session, &report->warnings);
    }
    if (status != KP_OK) {
        note_failure(job, name, status);
    } else if (report != NULL) {
        log_outcomes(job);
    }
    if (session->store != NULL) {
        kp_store_unlock(session->store);
    }
    kp_validation_free(&job->validation);
    free(job->findings.items);
    free(job->records.items);
    *outcome = KP_MAX(*outcome, job->outcome);
    const kp_workflow_result result = {
        job->result, name, .error_code = status != KP_OK ? job->error_code : NULL,
        .error_message = status != KP_OK ? session->error->message : NULL};
    return job->is_skipped ? KP_OK : kp_session_give_workflow(session, &result);
}

kp_status kp_workflows_run(const kp_workflow_options *options, const char *name,
                           const char *job_run_id, kp_outcome *outcome, kp_error *error) {
    kp_session session;
    kp_status status = kp_session_begin(&session, options, error);
    *outcome = KP_OUTCOME_PASSED;
    if (status == KP_OK) {
        status =
            perform(&(run){.session = &session, .stored.job_run_id = job_run_id}, name, outcome);
    }
    *outcome = status == KP_OK ? *outcome : KP_OUTCOME_ERROR;
    return kp_session_end(&session, status);
}

static kp_status run_due(kp_session *session, kp_outcome *outcome) {
    KP_TRY(kp_session_refresh(session));
    KP_TRY(kp_session_need_state(session));
    const kp_workflows listed = session->workflows;
    session->workflows = (kp_workflows){0};
    kp_status status = KP_OK;
    for (size_t index = 0; status == KP_OK && index < listed.count; index++) {
        if (is_due(session, &listed.items[index])) {
            status = perform(&(run){.session = session, .is_scheduled = true},
                             listed.items[index].name, outcome);
        }
    }
    free(listed.items);
    return status;
}

kp_status kp_workflows_run_due(const kp_workflow_options *options, kp_outcome *outcome,
                               kp_error *error) {
    kp_session session;
    kp_status status = kp_session_begin(&session, options, error);
    *outcome = KP_OUTCOME_PASSED;
    if (status == KP_OK) {
        status = run_due(&session, outcome);
    }
    *outcome = status == KP_OK ? *outcome : KP_OUTCOME_ERROR;
    return kp_session_end(&session, status);
}

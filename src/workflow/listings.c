/* Reading the state: its workflows and its records. */
#include "base/clock.h"
#include "base/json_out.h"
#include "model/document.h"
#include "store/records.h"
#include "workflow/record.h"
#include "workflow/session.h"

/* A missing file lists as empty, but the path may be a slip. */
static kp_status open_state(kp_session *session) {
    KP_TRY(kp_session_refresh(session));
    if (kp_session_need_state(session) != KP_OK) {
        kp_session_log(session, KP_LOG_WARNING, "%s", session->error->message);
    }
    return KP_OK;
}

static void put_result(kp_buffer *json, const char *name, const kp_past_run *run) {
    kp_json_put_name(json, name);
    kp_buffer_add(json, run->result != NULL ? run->result : "null");
}

static void put_last_completed(kp_buffer *json, const kp_past_run *run) {
    kp_json_put_name(json, "last_completed");
    if (run->result == NULL) {
        kp_buffer_add(json, "null");
        return;
    }
    const kp_time_text time = kp_time_text_of(run->started);
    kp_buffer_add(json, "{");
    kp_json_put_member(json, "time", time.text);
    kp_json_put_member(json, "job_run_id", run->job_run_id);
    put_result(json, "result", run);
    kp_buffer_add(json, "}");
}

static kp_status list_workflows(kp_session *session) {
    KP_TRY(open_state(session));
    for (size_t index = 0; index < session->workflows.count; index++) {
        const kp_workflow *workflow = &session->workflows.items[index];
        const kp_time_text last_run = kp_time_text_of(workflow->last.started);
        kp_buffer json = {0};
        kp_buffer_add(&json, "{");
        kp_workflow_put(&json, workflow);
        kp_json_put_member(&json, "last_run", workflow->last.started != 0 ? last_run.text : NULL);
        kp_json_put_member(&json, "last_job_run_id", workflow->last.job_run_id);
        kp_json_put_member(&json, "last_outcome", workflow->last_outcome);
        put_result(&json, "last_result", &workflow->last);
        put_last_completed(&json, &workflow->last_completed);
        kp_buffer_add(&json, "}");
        const kp_workflow_result result = {kp_arena_take(&session->arena, &json),
                                           workflow->name,
                                           workflow->cron,
                                           workflow->next_run,
                                           .last_run = workflow->last.started,
                                           .last_outcome = workflow->last_outcome};
        KP_TRY(kp_session_give_workflow(session, &result));
    }
    return KP_OK;
}

kp_status kp_workflows_list(const kp_workflow_options *options, kp_error *error) {
    kp_session session;
    const kp_status status = kp_session_begin(&session, options, error);
    return kp_session_end(&session, status == KP_OK ? list_workflows(&session) : status);
}

static kp_status read_choice(const kp_reader *reader, const kp_node *node, const char *const *names,
                             size_t count, const char **chosen) {
    size_t index = count;
    KP_TRY(kp_node_choice(reader, node, names, count, &index));
    *chosen = index < count ? names[index] : NULL;
    return KP_OK;
}

static kp_status read_filter(const kp_reader *reader, const char *json, kp_record_filter *filter) {
    static const char *const keys[] = {"ruleId",    "jobRunId",       "focusNode",
                                       "dimension", "validationType", "groupViolationType"};
    static const char *const types[] = {"single_violation", "group_violation"};
    const char **texts[] = {&filter->rule_id, &filter->job_run_id, &filter->focus_node,
                            &filter->dimension};
    kp_node root = {0};
    KP_TRY(kp_parse_json(reader, kp_text_of(json), &root));
    KP_TRY(kp_node_expect_keys(reader, &root, "a filter of records", keys, KP_COUNT(keys)));
    for (size_t index = 0; index < KP_COUNT(texts); index++) {
        KP_TRY(kp_node_text(reader, kp_node_get(&root, keys[index]), texts[index]));
    }
    KP_TRY(read_choice(reader, kp_node_get(&root, "validationType"), types, KP_COUNT(types),
                       &filter->validation_type));
    return read_choice(reader, kp_node_get(&root, "groupViolationType"), kp_summary_names,
                       KP_SINGLE_VIOLATION, &filter->group_violation_type);
}

static kp_status give_record(void *session, const char *json, kp_error *error) {
    (void)error;
    return kp_session_give(session, json);
}

static kp_status list_records(kp_session *session, const char *filter_json) {
    kp_record_filter filter = {0};
    if (filter_json != NULL) {
        KP_TRY(
            read_filter(&(kp_reader){NULL, &session->arena, session->error}, filter_json, &filter));
    }
    KP_TRY(open_state(session));
    return kp_store_list_records(session->store, &filter, (kp_record_range){0}, give_record,
                                 session, session->error);
}

kp_status kp_workflows_records(const kp_workflow_options *options, const char *filter_json,
                               kp_error *error) {
    kp_session session;
    const kp_status status = kp_session_begin(&session, options, error);
    return kp_session_end(&session, status == KP_OK ? list_records(&session, filter_json) : status);
}

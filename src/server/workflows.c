#include "server/workflows.h"

#include "server/items.h"
#include "store/records.h"

typedef struct caller {
    srv_work *work;
    kp_run_options run;
    KP_VECTOR(const char *) results; /* as JSON */
    const char *error_code;          /* of the last, or NULL */
    const char *error_message;
} caller;

static bool take_result(void *context, const kp_workflow_result *result) {
    caller *call = context;
    kp_arena *arena = &call->work->arena;
    if (result->error_code != NULL) {
        call->error_code = kp_arena_string(arena, result->error_code);
        call->error_message = kp_arena_string(arena, result->error_message);
        if (call->error_code == NULL || call->error_message == NULL) {
            return false;
        }
    }
    const char *json = kp_arena_string(arena, result->json);
    return json != NULL && KP_PUSH(call->results, json) && !call->work->server->is_stopping;
}

static void take_log(void *context, kp_log_level level, const char *message) {
    srv_log(((const caller *)context)->work->server, level, "%s", message);
}

static kp_workflow_options prepare(caller *call, srv_work *work) {
    *call = (caller){.work = work, .run = srv_run_options(work->server)};
    /* A view's source is chosen by whoever deploys it on this machine, never through the API. */
    call->run.roots = NULL;
    return (kp_workflow_options){.size = sizeof(kp_workflow_options),
                                 .state = work->server->options.state,
                                 .run = &call->run,
                                 .on_workflow = take_result,
                                 .on_log = take_log,
                                 .context = call};
}

static void answer_page(srv_request *request, const caller *call) {
    const int64_t total = (int64_t)call->results.count;
    const int64_t first = srv_page_offset(request);
    srv_page_begin(request, total);
    for (int64_t index = first;
         index < KP_MIN(total, first + srv_integer(request->parameters, "size")); index++) {
        srv_page_add(request, call->results.items[index]);
    }
    srv_page_end(request);
}

kp_status srv_list_workflows(srv_request *request) {
    caller call;
    const kp_workflow_options options = prepare(&call, &request->work);
    const kp_status status = kp_workflows_list(&options, &request->work.error);
    if (status == KP_OK) {
        answer_page(request, &call);
    }
    free((void *)call.results.items);
    return status;
}

kp_status srv_run_workflow(srv_request *request) {
    caller call;
    const kp_workflow_options options = prepare(&call, &request->work);
    kp_outcome outcome = KP_OUTCOME_ERROR;
    const kp_status status =
        kp_workflows_run(&options, srv_text(request->parameters, "name"),
                         srv_text(request->body, "job_run_id"), &outcome, &request->work.error);
    const char *result = call.results.count > 0 ? call.results.items[0] : NULL;
    free((void *)call.results.items);
    KP_TRY(status);
    const char *code = call.error_code;
    const char *message = call.error_message;
    if (kp_string_equal(code, "MISSING_JOB_RUN_ID")) {
        return srv_refuse_key(request, "job_run_id", "%s: %s", code, message);
    }
    if (kp_string_equal(code, "UNKNOWN_WORKFLOW")) {
        return srv_refuse(request, MHD_HTTP_NOT_FOUND, "%s", message);
    }
    if (kp_string_equal(code, "ALREADY_RUNNING")) {
        return srv_refuse(request, MHD_HTTP_CONFLICT, "%s", message);
    }
    return srv_answer_text(request, MHD_HTTP_OK, result);
}

static kp_status take_record(void *request, const char *json, kp_error *error) {
    (void)error;
    srv_page_add(request, json);
    return KP_OK;
}

kp_status srv_list_records(srv_request *request) {
    srv_work *work = &request->work;
    const json_t *given = request->parameters;
    const kp_record_filter filter = {.rule_id = srv_text(given, "rule_id"),
                                     .job_run_id = srv_text(given, "job_run_id"),
                                     .validation_type = srv_text(given, "validation_type"),
                                     .group_violation_type =
                                         srv_text(given, "group_violation_type"),
                                     .focus_node = srv_text(given, "focus_node"),
                                     .dimension = srv_text(given, "dimension"),
                                     .workflow = srv_text(given, "workflow"),
                                     .is_standing = srv_flag(given, "standing", false)};
    const kp_record_range range = {kp_string_equal(srv_text(given, "sort_created"), "desc"),
                                   srv_page_offset(request), srv_integer(given, "size")};
    int64_t total = 0;
    KP_TRY(kp_store_count_records(work->store, &filter, &total, &work->error));
    srv_page_begin(request, total);
    KP_TRY(kp_store_list_records(work->store, &filter, range, take_record, request, &work->error));
    srv_page_end(request);
    return KP_OK;
}

kp_status srv_workflows_run_due(srv_work *work, bool *had_work) {
    int64_t due = 0;
    *had_work = false; /* one that another process is running stays due, and must not be spun on */
    KP_TRY(srv_get_number(work,
                          KP_SQL("SELECT count(*) FROM workflows WHERE NOT is_retired AND "
                                 "next_run BETWEEN 1 AND ?",
                                 KP_NUMBER(srv_now())),
                          &due));
    caller call;
    const kp_workflow_options options = prepare(&call, work);
    const kp_status status =
        due > 0 ? kp_workflows_run_due(&options, &(kp_outcome){0}, &work->error) : KP_OK;
    free((void *)call.results.items);
    return status;
}

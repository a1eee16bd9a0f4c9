#include "server/operations.h"

#include "server/items.h"
#include "server/job.h"

enum { MOST_QUEUED = 32 };

kp_status srv_list_operations(srv_request *request) {
    static const srv_filter filters[] = {{"datastore", "datastore IN (?)"},
                                         {"operation_type", "json_extract(request, '$.type') = ?"},
                                         {"result", "result IN (?)"},
                                         {"finished", "(ended IS NOT NULL) = ?"},
                                         SRV_DATE_FILTERS,
                                         {0}};
    return srv_answer_list(request, &(srv_listing){.kind = &srv_operations, .filters = filters});
}

kp_status srv_unknown_container(srv_work *work, int64_t datastore, const char *json,
                                const char **name) {
    return srv_get_text(
        work,
        KP_SQL("SELECT value FROM json_each(?, '$.container_names') WHERE value NOT "
               "IN (SELECT name FROM containers WHERE datastore = ?) LIMIT 1",
               KP_TEXT(json), KP_NUMBER(datastore)),
        name);
}

kp_status srv_operation_request(srv_request *request, const char **json) {
    srv_work *work = &request->work;
    const json_t *body = request->body;
    const char *type = srv_text(body, "type");
    json_t *names = srv_member(body, "container_names");
    KP_TRY(srv_need_reference(request, &srv_datastores, "datastore_id"));
    json_t *wanted =
        json_pack("{ss sO* sb}", "type", type != NULL ? type : "scan", "container_names",
                  json_array_size(names) > 0 ? names : NULL, "auto_resolve",
                  srv_flag(body, "auto_resolve_passed_anomalies", true));
    *json = srv_dump(work, srv_hold(work, wanted), 0);
    KP_TRY_ALLOC(*json, &work->error);
    if (kp_string_equal(type, "sync") && json_array_size(names) > 0) {
        return srv_refuse_key(request, "container_names", "a sync covers all; remove this");
    }
    const char *unknown = NULL;
    KP_TRY(srv_unknown_container(work, srv_integer(body, "datastore_id"), *json, &unknown));
    return unknown == NULL
               ? KP_OK
               : srv_refuse_key(request, "container_names",
                                "the datastore has no container '%.200s'; sync it if that is new",
                                unknown);
}

kp_status srv_operation_enqueue(srv_work *work, int64_t datastore, int64_t schedule,
                                const char *json, int64_t *id) {
    const srv_progress none = srv_progress_json(&(srv_tally){0}, NULL, 0);
    return srv_get_number(
        work,
        KP_SQL("INSERT INTO operations (datastore, schedule, request, result, progress, created) "
               "VALUES (?, ?, ?, 'queued', ?, ?) RETURNING id",
               KP_NUMBER(datastore), KP_NUMBER_OR_NULL(schedule), KP_TEXT(json), KP_TEXT(none.json),
               KP_NUMBER(srv_now())),
        id);
}

kp_status srv_run_operation(srv_request *request) {
    srv_work *work = &request->work;
    const char *json = NULL;
    int64_t queued = 0;
    int64_t id = 0;
    KP_TRY(srv_operation_request(request, &json));
    KP_TRY(srv_get_number(
        work, KP_SQL("SELECT count(*) FROM operations WHERE result = ?", KP_TEXT("queued")),
        &queued));
    if (queued >= MOST_QUEUED) {
        return srv_refuse(
            request, MHD_HTTP_TOO_MANY_REQUESTS,
            "%d operations are waiting, and at most %zu run at once; try again later, "
            "abort some, or raise --max-scans",
            MOST_QUEUED, work->server->options.most_scans);
    }
    KP_TRY(srv_operation_enqueue(work, srv_integer(request->body, "datastore_id"), 0, json, &id));
    return srv_answer_item(request, &srv_operations, id);
}

/* Its thread stops when it next reports, and stores nothing more. */
kp_status srv_abort_operation(srv_request *request) {
    KP_TRY(
        srv_do(&request->work,
               KP_SQL("UPDATE operations SET (result, message, ended) = ('aborted', "
                      "'aborted by ' || ?, ?) WHERE id = ? AND ended IS NULL",
                      KP_TEXT(request->token.name), KP_NUMBER(srv_now()), KP_NUMBER(request->id))));
    return srv_answer_item(request, &srv_operations, request->id);
}

kp_status srv_fail_unfinished(kp_store *store, kp_error *error) {
    return kp_sql_do(store,
                     KP_SQL("UPDATE operations SET (result, message, ended) = ('failure', ?, ?) "
                            "WHERE result IN ('queued', 'running')",
                            KP_TEXT(SRV_CUT_OFF), KP_NUMBER(srv_now())),
                     error);
}

#include "server/definitions.h"
#include "server/items.h"
#include "server/suites.h"

#include <inttypes.h>

kp_status srv_list_checks(srv_request *request) {
    static const srv_filter filters[] = {
        {"datastore", "container IN (SELECT id FROM containers WHERE datastore IN (?))"},
        {"container", "container IN (?)"},
        {"tag", "EXISTS (SELECT * FROM json_each(details, '$.tags') WHERE value IN (?))"},
        {"rule_type", CHECK_HAS_RULE},
        {"search", "instr(lower(json_extract(details, '$.description') || char(10) || "
                   "coalesce(json_extract(details, '$.name'), '')), lower(?))"},
        {"status", "status IN (?)"},
        {"result", "json_extract(last_result, '$.result') IN (?)"},
        {0}};
    return srv_answer_list(
        request, &(srv_listing){.kind = &srv_checks, .filters = filters, .has_archive = true});
}

kp_status srv_get_check(srv_request *request) {
    return srv_answer_item(request, &srv_checks, request->id);
}

kp_status srv_list_results(srv_request *request) {
    static const srv_kind results = {"result", "results", "body"};
    static const srv_filter filters[] = {{"id", "check_id = ?"}, {0}};
    KP_TRY(srv_need_item(request, &srv_checks, request->id));
    return srv_answer_list(
        request, &(srv_listing){.kind = &results, .filters = filters, .order = "id DESC"});
}

static kp_status refuse_twin(srv_request *request, const srv_check *check, const char *definition) {
    int64_t twin = 0;
    KP_TRY(srv_get_number(&request->work,
                          KP_SQL("SELECT id FROM checks WHERE container = ? AND definition = ? AND "
                                 "is_open AND id <> ? AND ? IN ('Active', 'Draft')",
                                 KP_NUMBER(check->container), KP_TEXT(definition),
                                 KP_NUMBER(request->id), KP_TEXT(check->status)),
                          &twin));
    return twin == 0 ? KP_OK
                     : srv_refuse(request, MHD_HTTP_CONFLICT,
                                  "an identical check exists, id: %" PRId64, twin);
}

/* Nobody has judged these findings, so they open anew if a scan finds them again. */
static kp_status archive_anomalies(srv_request *request, int64_t check, const char *status) {
    return srv_do(&request->work,
                  KP_SQL("UPDATE anomalies SET (status, status_changed, changed_by, persists) "
                         "= (?, ?, ?, 0) WHERE check_id = ? AND is_open = 1",
                         KP_TEXT(status), KP_NUMBER(srv_now()), KP_TEXT(request->token.name),
                         KP_NUMBER(check)));
}

/* Composes the check again, so that what another request has changed meanwhile is kept. */
static kp_status store(srv_request *request) {
    srv_work *work = &request->work;
    srv_check check;
    KP_TRY(srv_check_compose(request, &check));
    const char *definition = srv_dump(work, check.definition, JSON_SORT_KEYS);
    const char *details = srv_dump(work, check.details, 0);
    KP_TRY_ALLOC(definition && details, &work->error);
    KP_TRY(refuse_twin(request, &check, definition));
    int64_t id = 0;
    KP_TRY(srv_get_number(
        work,
        KP_SQL("INSERT INTO checks (id, container, definition, details, status, created, updated) "
               "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6) ON CONFLICT (id) DO UPDATE SET "
               "(definition, details, status, updated) = (?3, ?4, ?5, ?6), "
               "last_result = iif(definition = ?3, last_result, NULL) RETURNING id",
               KP_NUMBER_OR_NULL(request->id), KP_NUMBER(check.container), KP_TEXT(definition),
               KP_TEXT(details), KP_TEXT(check.status), KP_NUMBER(srv_now())),
        &id));
    /* A pass of the new definition would not show that they were mended. */
    KP_TRY(check.is_redefined ? archive_anomalies(request, id, "Discarded") : KP_OK);
    return srv_answer_item(request, &srv_checks, id);
}

static kp_status verify_on_data(srv_request *request) {
    srv_check check;
    KP_TRY(srv_check_compose(request, &check));
    return srv_check_verify(request, &check, true);
}

/* A check whose definition stays can be changed even while its data is away. */
static kp_status save(srv_request *request) {
    srv_check check;
    KP_TRY(srv_check_compose(request, &check));
    if (check.is_redefined) {
        KP_TRY(srv_check_verify(request, &check, false));
        KP_TRY(srv_as_reader(request, verify_on_data));
    }
    return SRV_ATOMICALLY(&request->work, store(request));
}

kp_status srv_create_check(srv_request *request) {
    return save(request);
}

kp_status srv_update_check(srv_request *request) {
    return save(request);
}

kp_status srv_validate_check(srv_request *request) {
    srv_work *work = &request->work;
    const kp_run_options options = srv_run_options(work->server);
    srv_check check;
    json_t *report = NULL;
    KP_TRY(srv_check_compose(request, &check));
    KP_TRY(srv_check_verify(request, &check, false));
    KP_TRY(srv_suite_run(work, check.data, srv_hold(work, json_pack("[O]", check.definition)),
                         &options, &report));
    json_t *result = json_array_get(json_object_get(report, "checks"), 0);
    if (kp_string_equal(srv_text(result, "result"), "error")) {
        KP_TRY(srv_check_verify(request, &check, true));
    }
    KP_TRY_ALLOC(json_object_set(result, "warnings", json_object_get(report, "warnings")) == 0,
                 &work->error);
    return srv_answer_json(request, MHD_HTTP_OK, result);
}

static kp_status remove_check(srv_request *request, const json_t *wish) {
    srv_work *work = &request->work;
    const int64_t id = srv_integer(wish, "id");
    const char *status = srv_text(wish, "status") != NULL ? srv_text(wish, "status") : "Discarded";
    if (!srv_flag(wish, "archive", false)) {
        return srv_delete_item(request, &srv_checks, id);
    }
    KP_TRY(srv_need_item(request, &srv_checks, id));
    request->answer.code = MHD_HTTP_NO_CONTENT;
    KP_TRY(srv_do(work, KP_SQL("UPDATE checks SET status = ?, updated = ? WHERE id = ?",
                               KP_TEXT(status), KP_NUMBER(srv_now()), KP_NUMBER(id))));
    return srv_flag(wish, "delete_anomalies", true) ? archive_anomalies(request, id, status)
                                                    : KP_OK;
}

kp_status srv_delete_check(srv_request *request) {
    return remove_check(request, request->parameters);
}

kp_status srv_delete_checks(srv_request *request) {
    return srv_for_each(request, remove_check);
}

#include "server/definitions.h"
#include "server/items.h"
#include "server/meaning.h"
#include "server/suites.h"

#define TOLD "'$.severity', '$.anomaly_message_field'"

kp_status srv_list_checks(srv_request *request) {
    static const srv_filter filters[] = {
        {"datastore", "container IN (SELECT id FROM containers WHERE datastore IN (?))"},
        {"container", "container IN (?)"},
        {"tag", "EXISTS (SELECT * FROM json_each(details, '$.tags') WHERE value IN (?))"},
        {"rule_type", CHECK_HAS_RULE},
        {"search", "instr(lower(" CHECK_TEXT("definition", "details") "), lower(?))"},
        {"status", "status IN (?)"},
        {"result", "coalesce(json_extract(last_result, '$.result'), "
                   "iif(problem IS NULL, 'unscanned', 'error')) IN (?)"},
        {0}};
    return srv_answer_list(
        request, &(srv_listing){.kind = &srv_checks, .filters = filters, .has_archive = true});
}

kp_status srv_list_results(srv_request *request) {
    static const srv_kind results = {"result", "results", "body"};
    static const srv_filter filters[] = {{"id", "check_id = ?"}, {0}};
    KP_TRY(srv_need_item(request, &srv_checks, request->id));
    return srv_answer_list(
        request, &(srv_listing){.kind = &results, .filters = filters, .order = "id DESC"});
}

static bool keeps(const srv_check *check, const char *key) {
    const json_t *before = json_object_get(check->stored, "definition");
    return json_equal(json_object_get(check->definition, key), json_object_get(before, key));
}

static bool is_open(const char *status) {
    return kp_string_equal(status, "Active") || kp_string_equal(status, "Draft");
}

/* Two that are stored and mean the same may both stay, and be edited, until they are spelt alike.
 */
static kp_status refuse_twin(srv_request *request, const srv_check *check, const char *definition) {
    srv_work *work = &request->work;
    const bool is_newcomer = check->has_new_meaning || !keeps(check, "severity") ||
                             !keeps(check, "anomaly_message_field") ||
                             !is_open(srv_text(check->stored, "status"));
    json_t *others = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL(
            "SELECT json_group_array(json_array(id, json(definition))) FROM checks WHERE "
            "container = ?1 AND is_open AND id <> ?2 AND (definition = ?3 OR ?4 AND "
            "instr(definition, json_extract(?3, '$.fields[0]')) AND json_extract(definition, " TOLD
            ") = json_extract(?3, " TOLD "))",
            KP_NUMBER(check->container), KP_NUMBER(request->id), KP_TEXT(definition),
            KP_NUMBER(is_newcomer)),
        &others));
    for (size_t index = 0; index < json_array_size(others); index++) {
        const json_t *other = json_array_get(others, index);
        bool is_same = false;
        KP_TRY(srv_same_meaning(work, check->definition, json_array_get(other, 1), &is_same));
        if (is_same) {
            return srv_refuse_conflict(request, "identical_check",
                                       json_integer_value(json_array_get(other, 0)),
                                       "an identical check exists");
        }
    }
    return KP_OK;
}

/* Nobody has judged these findings, so they open anew if a scan finds them again. */
static kp_status archive_anomalies(srv_request *request, int64_t check, const char *status) {
    return srv_do(&request->work,
                  KP_SQL("UPDATE anomalies SET (status, status_changed, changed_by, persists) "
                         "= (?, ?, ?, 0) WHERE check_id = ? AND is_open = 1",
                         KP_TEXT(status), KP_NUMBER(srv_now()), KP_TEXT(request->token.name),
                         KP_NUMBER(check)));
}

/* A pass of the new definition would not show that the old one's findings were mended, so those
 * are archived, and keep the check as it was. */
static kp_status retire_definition(srv_request *request) {
    srv_work *work = &request->work;
    const kp_parameter id = KP_NUMBER(request->id);
    int64_t has_open = 0;
    KP_TRY(srv_get_number(
        work, KP_SQL("SELECT 1 FROM anomalies WHERE check_id = ? AND is_open = 1 LIMIT 1", id),
        &has_open));
    if (has_open && !srv_flag(request->parameters, "archive_anomalies", true)) {
        return srv_refuse_conflict(request, "would_archive", 0,
                                   "this changes what the check means, which would archive its "
                                   "open anomalies; to allow that, leave out archive_anomalies");
    }
    KP_TRY(archive_anomalies(request, request->id, "Discarded"));
    KP_TRY(srv_do(work, KP_SQL("UPDATE anomalies SET persists = 0, former_check = (SELECT "
                               "json_object('definition', json(definition), 'details', "
                               "json(details)) FROM checks WHERE id = ?1) "
                               "WHERE check_id = ?1 AND former_check IS NULL",
                               id)));
    KP_TRY(srv_do(work, KP_SQL("UPDATE results SET body = json_set(body, '$.check_changed', "
                               "json('true')) WHERE check_id = ?",
                               id)));
    return srv_do(work,
                  KP_SQL("UPDATE checks SET last_result = NULL, problem = NULL WHERE id = ?", id));
}

/* Composes the check again, so that what another request has changed meanwhile is kept. */
static kp_status store(srv_request *request) {
    srv_work *work = &request->work;
    srv_check check;
    KP_TRY(srv_check_compose(request, &check));
    const char *definition = srv_dump(work, check.definition, JSON_SORT_KEYS);
    const char *details = srv_dump(work, check.details, 0);
    KP_TRY_ALLOC(definition && details, &work->error);
    KP_TRY(is_open(check.status) ? refuse_twin(request, &check, definition) : KP_OK);
    KP_TRY(check.stored != NULL && check.has_new_meaning ? retire_definition(request) : KP_OK);
    int64_t id = 0;
    KP_TRY(srv_get_number(
        work,
        KP_SQL("INSERT INTO checks (id, container, definition, details, status, created, updated) "
               "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6) ON CONFLICT (id) DO UPDATE SET "
               "(definition, details, status, updated) = (?3, ?4, ?5, ?6), "
               "archived_from = iif(status = ?5, archived_from, NULL) RETURNING id",
               KP_NUMBER_OR_NULL(request->id), KP_NUMBER(check.container), KP_TEXT(definition),
               KP_TEXT(details), KP_TEXT(check.status), KP_NUMBER(srv_now())),
        &id));
    return srv_answer_item(request, &srv_checks, id);
}

static kp_status verify_on_data(srv_request *request) {
    srv_check check;
    KP_TRY(srv_check_compose(request, &check));
    return srv_check_verify(request, &check, true);
}

/* A check whose meaning stays can be changed even while its data is away. */
kp_status srv_save_check(srv_request *request) {
    srv_check check;
    KP_TRY(srv_check_compose(request, &check));
    KP_TRY(srv_check_verify(request, &check, false));
    if (check.has_new_meaning || !keeps(&check, "anomaly_message_field")) {
        KP_TRY(srv_as_reader(request, verify_on_data));
    }
    return SRV_ATOMICALLY(&request->work, store(request));
}

kp_status srv_validate_check(srv_request *request) {
    srv_work *work = &request->work;
    const kp_run_options options = srv_run_options(work->server);
    srv_check check;
    srv_report report;
    KP_TRY(srv_check_compose(request, &check));
    KP_TRY(srv_check_verify(request, &check, false));
    KP_TRY(srv_suite_run(work, check.data, srv_hold(work, json_pack("[O]", check.definition)),
                         &options, &report));
    if (report.results->verdict == KP_VERDICT_ERROR) {
        KP_TRY(srv_check_verify(request, &check, true));
    }
    return srv_answer_json(request, MHD_HTTP_OK, report.results->evidence);
}

static kp_status remove_check(srv_request *request, const json_t *arguments) {
    srv_work *work = &request->work;
    const int64_t id = srv_integer(arguments, "id");
    const char *status =
        srv_text(arguments, "status") != NULL ? srv_text(arguments, "status") : "Discarded";
    if (!srv_flag(arguments, "archive", false)) {
        return srv_delete_item(request, &srv_checks, arguments);
    }
    KP_TRY(srv_need_version(request, &srv_checks, id, arguments));
    request->answer.code = MHD_HTTP_NO_CONTENT;
    KP_TRY(srv_do(work, KP_SQL("UPDATE checks SET archived_from = iif(is_open, status, "
                               "archived_from), status = ?, updated = ? WHERE id = ?",
                               KP_TEXT(status), KP_NUMBER(srv_now()), KP_NUMBER(id))));
    return srv_flag(arguments, "delete_anomalies", true) ? archive_anomalies(request, id, status)
                                                         : KP_OK;
}

kp_status srv_delete_check(srv_request *request) {
    return remove_check(request, request->parameters);
}

kp_status srv_delete_checks(srv_request *request) {
    return srv_for_each(request, remove_check);
}

#include "server/items.h"

kp_status srv_list_anomalies(srv_request *request) {
    static const srv_filter filters[] = {
        {"datastore", "datastore IN (?)"},
        {"container", "container IN (?)"},
        {"quality_check", "check_id IN (?)"},
        {"status", "status IN (?)"},
        {"anomaly_type", "type = ?"},
        {"rule_type", "check_id IN (SELECT id FROM checks WHERE " CHECK_HAS_RULE ")"},
        {"tag", "EXISTS (SELECT * FROM (SELECT json_extract(value, '$.name') AS tag FROM "
                "json_each(tags) UNION ALL SELECT value FROM checks, json_each(details, '$.tags') "
                "WHERE checks.id = check_id) WHERE tag IN (?))"},
        {"search", "instr(lower(" ANOMALY_TEXT "), lower(?))"},
        SRV_DATE_FILTERS,
        {0}};
    const json_t *given = request->parameters;
    const bool must_count = srv_member(given, "tag") || srv_member(given, "start_date") ||
                            srv_member(given, "end_date") || srv_member(given, "search");
    return srv_answer_list(request, &(srv_listing){.kind = &srv_anomalies,
                                                   .filters = filters,
                                                   .has_archive = true,
                                                   .counts = must_count ? NULL : "anomaly_counts"});
}

/* The open anomaly of the same finding, if `status` would reopen this one; else 0. */
static kp_status find_twin(srv_work *work, int64_t id, const char *status, int64_t *twin) {
    return srv_get_number(
        work,
        KP_SQL("SELECT other.id FROM anomalies AS own JOIN anomalies AS other INDEXED "
               "BY anomalies_by_identity USING (check_id, identity) WHERE own.id = ? AND "
               "NOT own.is_open AND other.is_open AND own.former_check IS other.former_check "
               "AND ? IN ('Active', 'Acknowledged')",
               KP_NUMBER(id), KP_TEXT(status)),
        twin);
}

static kp_status write_status(srv_request *request, int64_t id, const char *status) {
    return srv_do(&request->work,
                  KP_SQL("UPDATE anomalies SET (status, status_changed, changed_by) = (?1, ?2, ?3) "
                         "WHERE id = ?4 AND status <> ?1",
                         KP_TEXT(status), KP_NUMBER(srv_now()), KP_TEXT(request->token.name),
                         KP_NUMBER(id)));
}

static kp_status set_status(srv_request *request, int64_t id, const char *status) {
    int64_t twin = 0;
    KP_TRY(find_twin(&request->work, id, status, &twin));
    if (twin != 0) {
        return srv_refuse_conflict(request, "open_twin", twin,
                                   "another anomaly is open for this finding");
    }
    return write_status(request, id, status);
}

static kp_status change(srv_request *request, int64_t id, const json_t *arguments) {
    srv_work *work = &request->work;
    const json_t *assignees = srv_member(arguments, "assignee_ids");
    const char *tags = srv_dump(work, srv_named_list(work, json_object_get(arguments, "tags")), 0);
    const char *assignee_ids = assignees != NULL ? srv_dump(work, assignees, 0) : "[]";
    KP_TRY_ALLOC(tags && assignee_ids, &work->error);
    KP_TRY(srv_need_version(request, &srv_anomalies, id, arguments));
    KP_TRY(set_status(request, id, srv_text(arguments, "status")));
    return srv_do(work,
                  KP_SQL("UPDATE anomalies SET description = iif(?, ?, description), "
                         "tags = iif(?, ?, tags), assignees = iif(?, ?, assignees) WHERE id = ?",
                         KP_NUMBER(json_object_get(arguments, "description") != NULL),
                         KP_TEXT(srv_text(arguments, "description")),
                         KP_NUMBER(json_object_get(arguments, "tags") != NULL), KP_TEXT(tags),
                         KP_NUMBER(json_object_get(arguments, "assignee_ids") != NULL),
                         KP_TEXT(assignee_ids), KP_NUMBER(id)));
}

kp_status srv_update_anomaly(srv_request *request) {
    KP_TRY(change(request, request->id, request->body));
    return srv_answer_item(request, &srv_anomalies, request->id);
}

static kp_status change_one(srv_request *request, const json_t *arguments) {
    return change(request, srv_integer(arguments, "id"), arguments);
}

kp_status srv_update_anomalies(srv_request *request) {
    return srv_for_each(request, change_one);
}

/* Why `status` is not for this anomaly; else NULL. */
static kp_status find_obstacle(srv_work *work, const json_t *arguments, const char *status,
                               const char **reason) {
    const int64_t id = srv_integer(arguments, "id");
    int64_t twin = 0;
    KP_TRY(find_twin(work, id, status, &twin));
    return srv_get_text(
        work,
        KP_SQL("SELECT nullif(coalesce((SELECT CASE WHEN ?1 NOT IN (0, version) THEN 'stale' WHEN "
               "CASE ?2 WHEN 'Active' THEN is_open WHEN 'Acknowledged' THEN status <> 'Active' "
               "ELSE NOT is_open END THEN 'unfit' WHEN ?3 THEN 'open_twin' ELSE '' END "
               "FROM anomalies WHERE id = ?4), 'missing'), '')",
               KP_NUMBER(srv_integer(arguments, "version")), KP_TEXT(status), KP_NUMBER(twin),
               KP_NUMBER(id)),
        reason);
}

/* The newest go first, so that of several for one finding it is the one to be reopened. */
kp_status srv_triage_anomalies(srv_request *request) {
    srv_work *work = &request->work;
    const char *status = srv_text(request->body, "status");
    const char *given = srv_dump(work, json_object_get(request->body, "anomalies"), 0);
    json_t *skipped = srv_hold(work, json_array());
    json_t *targets = NULL;
    KP_TRY_ALLOC(given && skipped, &work->error);
    KP_TRY(srv_get_json(work,
                        KP_SQL("SELECT json_group_array(json(value)) FROM (SELECT value FROM "
                               "json_each(?) ORDER BY json_extract(value, '$.id') DESC)",
                               KP_TEXT(given)),
                        &targets));
    for (size_t index = 0; index < json_array_size(targets); index++) {
        const json_t *arguments = json_array_get(targets, index);
        const char *reason = NULL;
        KP_TRY(find_obstacle(work, arguments, status, &reason));
        if (reason == NULL) {
            KP_TRY(write_status(request, srv_integer(arguments, "id"), status));
        } else {
            json_t *skip =
                json_pack("{sO ss}", "id", json_object_get(arguments, "id"), "reason", reason);
            KP_TRY_ALLOC(json_array_append_new(skipped, skip) == 0, &work->error);
        }
    }
    const json_int_t changed = (json_int_t)(json_array_size(targets) - json_array_size(skipped));
    return srv_answer_json(
        request, MHD_HTTP_OK,
        srv_hold(work, json_pack("{sI sO}", "changed", changed, "skipped", skipped)));
}

static kp_status remove_anomaly(srv_request *request, const json_t *arguments) {
    const int64_t id = srv_integer(arguments, "id");
    const char *status = srv_text(arguments, "status");
    if (!srv_flag(arguments, "archive", false)) {
        return srv_delete_item(request, &srv_anomalies, arguments);
    }
    KP_TRY(srv_need_version(request, &srv_anomalies, id, arguments));
    request->answer.code = MHD_HTTP_NO_CONTENT;
    return set_status(request, id, status != NULL ? status : "Resolved");
}

kp_status srv_delete_anomaly(srv_request *request) {
    return remove_anomaly(request, request->parameters);
}

kp_status srv_delete_anomalies(srv_request *request) {
    return srv_for_each(request, remove_anomaly);
}

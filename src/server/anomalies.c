#include "server/items.h"

#include <inttypes.h>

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
        SRV_DATE_FILTERS,
        {0}};
    const json_t *given = request->parameters;
    const bool must_count = srv_member(given, "tag") || srv_member(given, "start_date") ||
                            srv_member(given, "end_date");
    return srv_answer_list(request, &(srv_listing){.kind = &srv_anomalies,
                                                   .filters = filters,
                                                   .has_archive = true,
                                                   .counts = must_count ? NULL : "anomaly_counts"});
}

kp_status srv_get_anomaly(srv_request *request) {
    return srv_answer_item(request, &srv_anomalies, request->id);
}

static kp_status set_status(srv_request *request, int64_t id, const char *status) {
    KP_TRY(srv_need_item(request, &srv_anomalies, id));
    int64_t twin = 0;
    KP_TRY(srv_get_number(
        &request->work,
        KP_SQL("SELECT other.id FROM anomalies AS own JOIN anomalies AS other INDEXED "
               "BY anomalies_by_identity USING (check_id, identity) WHERE own.id = ? AND "
               "NOT own.is_open AND other.is_open AND ? IN ('Active', 'Acknowledged')",
               KP_NUMBER(id), KP_TEXT(status)),
        &twin));
    if (twin != 0) {
        return srv_refuse(request, MHD_HTTP_CONFLICT,
                          "another anomaly is open for this finding, id: %" PRId64, twin);
    }
    return srv_do(&request->work,
                  KP_SQL("UPDATE anomalies SET (status, status_changed, changed_by) = (?1, ?2, ?3) "
                         "WHERE id = ?4 AND status <> ?1",
                         KP_TEXT(status), KP_NUMBER(srv_now()), KP_TEXT(request->token.name),
                         KP_NUMBER(id)));
}

static kp_status change(srv_request *request, int64_t id, const json_t *wish) {
    srv_work *work = &request->work;
    const json_t *assignees = srv_member(wish, "assignee_ids");
    const char *tags = srv_dump(work, srv_named_list(work, json_object_get(wish, "tags")), 0);
    const char *assignee_ids = assignees != NULL ? srv_dump(work, assignees, 0) : "[]";
    KP_TRY_ALLOC(tags && assignee_ids, &work->error);
    KP_TRY(set_status(request, id, srv_text(wish, "status")));
    return srv_do(work,
                  KP_SQL("UPDATE anomalies SET description = iif(?, ?, description), "
                         "tags = iif(?, ?, tags), assignees = iif(?, ?, assignees) WHERE id = ?",
                         KP_NUMBER(json_object_get(wish, "description") != NULL),
                         KP_TEXT(srv_text(wish, "description")),
                         KP_NUMBER(json_object_get(wish, "tags") != NULL), KP_TEXT(tags),
                         KP_NUMBER(json_object_get(wish, "assignee_ids") != NULL),
                         KP_TEXT(assignee_ids), KP_NUMBER(id)));
}

kp_status srv_update_anomaly(srv_request *request) {
    KP_TRY(change(request, request->id, request->body));
    return srv_get_anomaly(request);
}

static kp_status change_one(srv_request *request, const json_t *wish) {
    return change(request, srv_integer(wish, "id"), wish);
}

kp_status srv_update_anomalies(srv_request *request) {
    return srv_for_each(request, change_one);
}

static kp_status remove_anomaly(srv_request *request, const json_t *wish) {
    const int64_t id = srv_integer(wish, "id");
    const char *status = srv_text(wish, "status");
    request->answer.code = MHD_HTTP_NO_CONTENT;
    return srv_flag(wish, "archive", false)
               ? set_status(request, id, status != NULL ? status : "Resolved")
               : srv_delete_item(request, &srv_anomalies, id);
}

kp_status srv_delete_anomaly(srv_request *request) {
    return remove_anomaly(request, request->parameters);
}

kp_status srv_delete_anomalies(srv_request *request) {
    return srv_for_each(request, remove_anomaly);
}

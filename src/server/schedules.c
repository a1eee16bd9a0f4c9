#include "server/schedules.h"

#include "server/items.h"
#include "server/operations.h"
#include "workflow/cron.h"

#define AUTO_RESOLVES FLAG("json_extract(request, '$.auto_resolve')")

kp_status srv_list_schedules(srv_request *request) {
    static const srv_filter filters[] = {{"datastore", "datastore IN (?)"}, {0}};
    return srv_answer_list(request, &(srv_listing){.kind = &srv_schedules, .filters = filters});
}

static kp_status next_time(srv_request *request, const char *cron, int64_t *next) {
    return srv_blame(request, "crontab", kp_cron_next(cron, srv_now(), next, &request->work.error));
}

kp_status srv_create_schedule(srv_request *request) {
    const json_t *body = request->body;
    const char *json = NULL;
    int64_t next = 0;
    int64_t id = 0;
    KP_TRY(srv_operation_request(request, &json));
    KP_TRY(next_time(request, srv_text(body, "crontab"), &next));
    next = srv_flag(body, "deactivated", false) ? 0 : next;
    KP_TRY(srv_get_number(&request->work,
                          KP_SQL("INSERT INTO schedules (datastore, name, request, cron, next_run) "
                                 "VALUES (?, ?, ?, ?, ?) RETURNING id",
                                 KP_NUMBER(srv_integer(body, "datastore_id")),
                                 KP_TEXT(srv_text(body, "name")), KP_TEXT(json),
                                 KP_TEXT(srv_text(body, "crontab")), KP_NUMBER_OR_NULL(next)),
                          &id));
    return srv_answer_item(request, &srv_schedules, id);
}

/* Only a change of scope is held against the containers, so one that is gone doesn't keep a
 * schedule from being paused. */
kp_status srv_update_schedule(srv_request *request) {
    srv_work *work = &request->work;
    json_t *schedule = NULL;
    KP_TRY(srv_need_version(request, &srv_schedules, request->id, request->body));
    KP_TRY(srv_get_json(work,
                        KP_SQL("SELECT json_set(" SCHEDULE_JSON ", '$.datastore_id', datastore, "
                               "'$.auto_resolve_passed_anomalies', " AUTO_RESOLVES
                               ") FROM schedules WHERE id = ?",
                               KP_NUMBER(request->id)),
                        &schedule));
    const bool changes_scope = json_object_get(request->body, "type") != NULL ||
                               json_object_get(request->body, "datastore_id") != NULL ||
                               json_object_get(request->body, "container_names") != NULL;
    KP_TRY_ALLOC(json_object_update(schedule, request->body) == 0, &work->error);
    request->body = schedule;
    const char *json = NULL;
    int64_t next = 0;
    KP_TRY(changes_scope ? srv_operation_request(request, &json) : KP_OK);
    KP_TRY(next_time(request, srv_text(schedule, "crontab"), &next));
    next = srv_flag(schedule, "deactivated", false) ? 0 : next;
    /* A time that is already due is kept, unless the schedule's times have changed. */
    KP_TRY(srv_do(
        work, KP_SQL("UPDATE schedules SET name = ?1, cron = ?2, next_run = iif(cron = ?2 "
                     "AND next_run AND ?3, next_run, ?3), datastore = ?4, request = coalesce(?5, "
                     "request) WHERE id = ?6",
                     KP_TEXT(srv_text(schedule, "name")), KP_TEXT(srv_text(schedule, "crontab")),
                     KP_NUMBER_OR_NULL(next), KP_NUMBER(srv_integer(schedule, "datastore_id")),
                     KP_TEXT(json), KP_NUMBER(request->id))));
    return srv_answer_item(request, &srv_schedules, request->id);
}

/* One whose last operation has not ended stays due, so a slow scan never piles up. */
static kp_status find_due(srv_work *work, json_t **due) {
    return srv_get_json(
        work,
        KP_SQL("SELECT json_object('id', id, 'datastore', datastore, 'request', request, 'cron', "
               "cron) FROM schedules WHERE next_run <= ? AND NOT EXISTS (SELECT * FROM operations "
               "WHERE result IN ('queued', 'running') AND schedule = schedules.id) LIMIT 1",
               KP_NUMBER(srv_now())),
        due);
}

static kp_status fire(srv_work *work) {
    json_t *due = NULL;
    int64_t next = 0;
    KP_TRY(find_due(work, &due));
    if (due == NULL) {
        return KP_OK;
    }
    KP_TRY(kp_cron_next(srv_text(due, "cron"), srv_now(), &next, &work->error));
    KP_TRY(srv_do(work, KP_SQL("UPDATE schedules SET next_run = ? WHERE id = ?", KP_NUMBER(next),
                               KP_NUMBER(srv_integer(due, "id")))));
    return srv_operation_enqueue(work, srv_integer(due, "datastore"), srv_integer(due, "id"),
                                 srv_text(due, "request"), &(int64_t){0});
}

kp_status srv_schedules_fire(srv_work *work, bool *had_work) {
    json_t *due = NULL;
    KP_TRY(find_due(work, &due));
    *had_work = due != NULL;
    if (due != NULL) {
        KP_TRY(SRV_ATOMICALLY(work, fire(work)));
        srv_announce(work->server);
    }
    return KP_OK;
}

#include "server/scan.h"

#include "server/findings.h"
#include "server/operations.h"
#include "server/shapes.h"
#include "server/suites.h"
#include "server/webhooks.h"

typedef struct container_scan {
    srv_job *job;
    srv_work *work; /* its own, so that memory doesn't grow with the number of containers */
    int64_t id;
    const char *name;
    const char *data;
    const json_t *check_ids;
    const json_t *definitions;
    json_t *report;
} container_scan;

static void count(srv_tally *tally, const char *verdict) {
    tally->passed += strcmp(verdict, "passed") == 0;
    tally->failed += strcmp(verdict, "failed") == 0;
    tally->unasserted += strcmp(verdict, "unasserted") == 0;
    tally->in_error += strcmp(verdict, "error") == 0;
}

static kp_status add_notes(const container_scan *scan, const char *key, kp_notes *notes) {
    const json_t *messages = json_object_get(scan->report, key);
    for (size_t index = 0; index < json_array_size(messages); index++) {
        KP_TRY_ALLOC(kp_notes_add(notes, "%s: %s", scan->name,
                                  json_string_value(json_array_get(messages, index))),
                     &scan->work->error);
    }
    return KP_OK;
}

/* A check that was changed during the scan must not get the verdict of what it was before. If it is
 * still active, it has not been made. */
static kp_status is_unchanged(const container_scan *scan, size_t index, bool *is_same) {
    const int64_t check = json_integer_value(json_array_get(scan->check_ids, index));
    json_t *now = NULL;
    KP_TRY(srv_get_json(
        scan->work,
        KP_SQL("SELECT json_object('definition', json(definition), 'data', " CONTAINER_DATA
               " || '') FROM checks JOIN containers ON containers.id = container WHERE "
               "checks.id = ? AND checks.status = 'Active'",
               KP_NUMBER(check)),
        &now));
    *is_same =
        now != NULL && kp_string_equal(srv_text(now, "data"), scan->data) &&
        json_equal(json_object_get(now, "definition"), json_array_get(scan->definitions, index));
    if (*is_same || now == NULL) {
        return KP_OK;
    }
    scan->job->tally.in_error++;
    KP_TRY_ALLOC(
        kp_notes_add(&scan->job->errors,
                     "%s: a check changed during the scan, so its result was dropped; scan again",
                     scan->name),
        &scan->work->error);
    return KP_OK;
}

static kp_status store(const container_scan *scan) {
    srv_job *job = scan->job;
    srv_findings findings = {.work = scan->work,
                             .operation = job->id,
                             .datastore = job->datastore,
                             .container = scan->id,
                             .resolves = srv_flag(job->request, "auto_resolve", true),
                             .warnings = json_object_get(scan->report, "warnings"),
                             .opened = srv_hold(scan->work, json_array())};
    KP_TRY_ALLOC(findings.opened, &scan->work->error);
    int64_t records = 0;
    for (size_t index = 0; index < json_array_size(scan->check_ids); index++) {
        json_t *result = json_array_get(json_object_get(scan->report, "checks"), index);
        bool is_same = false;
        KP_TRY(is_unchanged(scan, index, &is_same));
        if (is_same) {
            KP_TRY(srv_findings_store(&findings,
                                      json_integer_value(json_array_get(scan->check_ids, index)),
                                      json_array_get(scan->definitions, index), result));
            count(&job->tally, srv_text(result, "result"));
        }
        records = KP_MAX(records, srv_integer(result, "records"));
    }
    job->tally.analyzed++;
    job->tally.records += records;
    job->tally.anomalies += (int64_t)json_array_size(findings.opened);
    KP_TRY(srv_webhook_enqueue(scan->work, job->datastore, job->id, findings.opened));
    return srv_job_report(job, NULL, 1, &scan->work->error);
}

/* When the run as a whole fails, no check may be left with an older verdict. */
static json_t *failed_report(const container_scan *scan) {
    json_t *cause = srv_message(scan->work, scan->work->error.message);
    json_t *report = srv_hold(scan->work, json_pack("{s[O] s[]}", "errors", cause, "checks"));
    for (size_t index = 0; index < json_array_size(scan->check_ids); index++) {
        if (json_array_append_new(json_object_get(report, "checks"),
                                  json_pack("{ss sO}", "result", "error", "message", cause)) != 0) {
            return NULL;
        }
    }
    return report;
}

static kp_status scan_container(srv_job *job, srv_work *work, int64_t id) {
    json_t *found = NULL;
    KP_TRY(srv_get_json(work,
                        KP_SQL("SELECT json_object('name', name, 'data', " CONTAINER_DATA " || '', "
                               "'ids', json_group_array(checks.id), 'definitions', "
                               "json_group_array(json(definition))) FROM containers JOIN checks ON "
                               "container = containers.id AND checks.status = 'Active' "
                               "WHERE containers.id = ? GROUP BY containers.id",
                               KP_NUMBER(id)),
                        &found));
    if (found == NULL) {
        job->tally.containers--;
        return KP_OK;
    }
    container_scan scan = {job,
                           work,
                           id,
                           srv_text(found, "name"),
                           srv_text(found, "data"),
                           json_object_get(found, "ids"),
                           json_object_get(found, "definitions"),
                           NULL};
    const kp_status status =
        srv_suite_run(work, scan.data, scan.definitions, &job->options, &scan.report);
    if (status == KP_ERROR_CANCELLED) {
        return status;
    }
    scan.report = status == KP_OK ? scan.report : failed_report(&scan);
    KP_TRY_ALLOC(scan.report, &work->error);
    KP_TRY(add_notes(&scan, "errors", &job->errors));
    KP_TRY(add_notes(&scan, "warnings", &job->warnings));
    return SRV_ATOMICALLY(work, store(&scan));
}

static kp_status name_unchecked(srv_job *job, const char *request) {
    const char *names = NULL;
    KP_TRY(
        srv_get_text(job->work,
                     KP_SQL("SELECT group_concat(name, ', ') FROM containers WHERE datastore = ? "
                            "AND id NOT IN (SELECT container FROM checks WHERE status = 'Active') "
                            "AND name IN (SELECT value FROM json_each(?, '$.container_names'))",
                            KP_NUMBER(job->datastore), KP_TEXT(request)),
                     &names));
    KP_TRY_ALLOC(
        names == NULL ||
            kp_notes_add(&job->warnings, "not scanned, for lack of an active check: %s", names),
        &job->work->error);
    return KP_OK;
}

static kp_status choose_containers(srv_job *job, json_t **ids) {
    srv_work *work = job->work;
    const char *request = srv_dump(work, job->request, 0);
    const char *lost = NULL;
    KP_TRY_ALLOC(request, &work->error);
    KP_TRY(srv_unknown_container(work, job->datastore, request, &lost));
    KP_TRY_ALLOC(lost == NULL || kp_notes_add(&job->errors,
                                              "the datastore no longer has a container '%s'; "
                                              "put it back and sync, or scan without it",
                                              lost),
                 &work->error);
    KP_TRY(name_unchecked(job, request));
    return srv_get_json(
        work,
        KP_SQL("SELECT json_group_array(id) FROM containers WHERE datastore = ?1 AND id IN (SELECT "
               "container FROM checks WHERE status = 'Active') AND (json_type(?2, "
               "'$.container_names') IS NULL OR name IN "
               "(SELECT value FROM json_each(?2, '$.container_names')))",
               KP_NUMBER(job->datastore), KP_TEXT(request)),
        ids);
}

kp_status srv_scan(srv_job *job) {
    json_t *ids = NULL;
    KP_TRY(choose_containers(job, &ids));
    job->tally.containers = (int64_t)json_array_size(ids);
    KP_TRY_ALLOC(job->tally.containers > 0 ||
                     kp_notes_add(&job->warnings, "nothing was checked: there is no active check"),
                 &job->work->error);
    KP_TRY(srv_job_report(job, NULL, 0, &job->work->error));
    for (size_t index = 0; index < json_array_size(ids); index++) {
        srv_work work = {.server = job->work->server, .store = job->work->store};
        const kp_status status =
            scan_container(job, &work, json_integer_value(json_array_get(ids, index)));
        job->work->error = work.error;
        srv_work_clear(&work);
        KP_TRY(status);
        srv_announce(work.server);
    }
    return KP_OK;
}

#include "server/scan.h"

#include "server/findings.h"
#include "server/health.h"
#include "server/history.h"
#include "server/meaning.h"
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
    srv_checked *checks;
    size_t check_count;
    srv_report report;
    int64_t records;
    json_t *health; /* NULL when it stays as it was */
} container_scan;

static void count(srv_tally *tally, kp_verdict verdict) {
    tally->passed += verdict == KP_VERDICT_PASSED;
    tally->failed += verdict == KP_VERDICT_FAILED;
    tally->unasserted += verdict == KP_VERDICT_UNASSERTED;
    tally->in_error += verdict == KP_VERDICT_ERROR;
}

static kp_status add_notes(const container_scan *scan, const json_t *messages, kp_notes *notes) {
    for (size_t index = 0; index < json_array_size(messages); index++) {
        KP_TRY_ALLOC(kp_notes_add(notes, "%s: %s", scan->name,
                                  json_string_value(json_array_get(messages, index))),
                     &scan->work->error);
    }
    return KP_OK;
}

/* A check that was changed during the scan must not get the verdict of what it was before. If it is
 * still active, it has not been made. */
static kp_status is_unchanged(const container_scan *scan, const srv_checked *checked,
                              bool *is_same) {
    json_t *now = NULL;
    KP_TRY(srv_get_json(
        scan->work,
        KP_SQL("SELECT json_object('definition', json(definition), 'reading', " CHECK_READING
               ") FROM checks WHERE id = ? AND status = 'Active'",
               KP_NUMBER(checked->check)),
        &now));
    KP_TRY(srv_same_meaning(scan->work, json_object_get(now, "definition"), checked->definition,
                            is_same));
    *is_same = *is_same && kp_string_equal(srv_text(now, "reading"), checked->reading);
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

/* One that a sync found missing stays so until it can be read. */
static kp_status store_health(const container_scan *scan) {
    int64_t applies = 0;
    KP_TRY(srv_get_number(scan->work,
                          KP_SQL("SELECT " CONTAINER_DATA " = ? AND (? IS NULL OR status <> "
                                 "'Missing') FROM containers WHERE id = ?",
                                 KP_TEXT(scan->data), KP_TEXT(srv_text(scan->health, "error")),
                                 KP_NUMBER(scan->id)),
                          &applies));
    return applies ? srv_health_store(scan->work, scan->id, scan->health) : KP_OK;
}

static kp_status store(const container_scan *scan) {
    srv_job *job = scan->job;
    srv_work *work = scan->work;
    const srv_findings findings = {.work = work,
                                   .datastore = job->datastore,
                                   .resolves = srv_flag(job->request, "auto_resolve", true),
                                   .opened = srv_hold(work, json_array())};
    KP_TRY_ALLOC(findings.opened, &work->error);
    KP_TRY(scan->health != NULL ? store_health(scan) : KP_OK);
    for (const srv_checked *own = scan->checks; own < scan->checks + scan->check_count; own++) {
        bool is_same = false;
        KP_TRY(is_unchanged(scan, own, &is_same));
        if (is_same) {
            KP_TRY(
                srv_history_add(work, own->check, job->id, own->definition, own->result->evidence));
            KP_TRY(srv_findings_store(&findings, own));
            count(&job->tally, own->result->verdict);
        }
    }
    job->tally.analyzed++;
    job->tally.records += scan->records;
    job->tally.anomalies += (int64_t)json_array_size(findings.opened);
    KP_TRY(srv_webhook_enqueue(work, job->datastore, job->id, findings.opened));
    return srv_job_report(job, NULL, 1, &work->error);
}

/* A database counts only the rows that a check looks at, so it may have to be asked for all. */
static kp_status count_records(container_scan *scan) {
    json_t *fields = NULL;
    for (const srv_checked *own = scan->checks; own < scan->checks + scan->check_count; own++) {
        if (own->result->verdict == KP_VERDICT_ERROR) {
            continue;
        }
        const bool sees_all = srv_member(own->definition, "filter") == NULL &&
                              kp_string_equal(srv_text(own->definition, "nulls"), "value");
        scan->records = sees_all ? own->result->records : own->result->container_records;
        if (sees_all || scan->records > 0) {
            return KP_OK;
        }
        fields = json_object_get(own->definition, "fields");
    }
    if (fields == NULL) {
        return KP_OK;
    }
    kp_run_options options = scan->job->options;
    options.example_groups = 0;
    json_t *census = json_pack("[{ss sO}]", "rule", "notNull", "fields", fields);
    srv_report report;
    const kp_status status =
        srv_suite_run(scan->work, scan->data, srv_hold(scan->work, census), &options, &report);
    scan->records = status == KP_OK ? report.results->records : 0;
    return status == KP_ERROR_CANCELLED ? status : KP_OK;
}

/* All that reads the data, which must come before the transaction. */
static kp_status run_checks(container_scan *scan, const json_t *found) {
    srv_work *work = scan->work;
    const kp_run_options *options = &scan->job->options;
    const json_t *definitions = json_object_get(found, "definitions");
    const kp_status status = srv_suite_run(work, scan->data, definitions, options, &scan->report);
    if (status == KP_ERROR_CANCELLED) {
        return status;
    }
    /* When the run as a whole fails, no check may be left with an older verdict. */
    KP_TRY(status == KP_OK ? KP_OK : srv_report_failure(work, scan->check_count, &scan->report));
    srv_report counts = {0};
    scan->checks = KP_NEW(&work->arena, srv_checked, scan->check_count);
    KP_TRY_ALLOC(scan->checks, &work->error);
    for (size_t index = 0; index < scan->check_count; index++) {
        scan->checks[index] = (srv_checked){
            .operation = scan->job->id,
            .container = scan->id,
            .check = json_integer_value(json_array_get(json_object_get(found, "ids"), index)),
            .data = scan->data,
            .reading = json_string_value(json_array_get(json_object_get(found, "readings"), index)),
            .definition = json_array_get(definitions, index),
            .result = &scan->report.results[index]};
        KP_TRY(srv_failing_rows_follow(work, &scan->checks[index], options, &counts));
    }
    json_t *cause = NULL;
    KP_TRY(srv_cause_of_unread(work, scan->data, definitions, options, &scan->report, &cause));
    if (cause != NULL) {
        scan->health = srv_hold(work, json_pack("{sO sb}", "error", cause, "is_opened", true));
        KP_TRY_ALLOC(scan->health, &work->error);
    } else if (!srv_integer(found, "is_sound")) {
        KP_TRY(srv_health_examine(work, scan->id, scan->data, options, &scan->health));
    }
    return count_records(scan);
}

static kp_status scan_container(srv_job *job, srv_work *work, int64_t id) {
    json_t *found = NULL;
    KP_TRY(
        srv_get_json(work,
                     KP_SQL("SELECT json_object('name', name, 'data', " CONTAINER_DATA " || '', "
                            "'is_sound', containers.status = 'Available' AND count(problem) = 0, "
                            "'readings', json_group_array(" CHECK_READING "), "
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
    container_scan scan = {.job = job,
                           .work = work,
                           .id = id,
                           .name = srv_text(found, "name"),
                           .data = srv_text(found, "data"),
                           .check_count = json_array_size(json_object_get(found, "ids"))};
    KP_TRY(run_checks(&scan, found));
    KP_TRY(add_notes(&scan, scan.report.errors, &job->errors));
    KP_TRY(add_notes(&scan, scan.report.warnings, &job->warnings));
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

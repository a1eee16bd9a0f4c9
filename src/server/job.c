#include "server/job.h"

#include "base/json_out.h"
#include "server/advice.h"
#include "server/health.h"
#include "server/operations.h"
#include "server/scan.h"
#include "server/sync.h"

#include <inttypes.h>

enum { REPORT_EVERY_MS = 200, LONGEST_STEP = 200, MOST_NOTES = 20 };

srv_progress srv_progress_json(const srv_tally *tally, const char *step, double fraction) {
    kp_buffer text = {0};
    kp_json_put_text(&text, (kp_text){step, step != NULL ? strnlen(step, LONGEST_STEP) : 0});
    srv_progress made;
    (void)snprintf(made.json, sizeof made.json,
                   "{\"total_containers\":%" PRId64 ",\"containers_analyzed\":%" PRId64
                   ",\"records_processed\":%" PRId64 ",\"checks_passed\":%" PRId64
                   ",\"checks_failed\":%" PRId64 ",\"checks_unasserted\":%" PRId64
                   ",\"checks_in_error\":%" PRId64 ",\"anomalies_identified\":%" PRId64
                   ",\"step\":%s,\"fraction\":%.3f}",
                   tally->containers, tally->analyzed, tally->records, tally->passed, tally->failed,
                   tally->unasserted, tally->in_error, tally->anomalies,
                   kp_buffer_string(&text) != NULL ? text.data : "null", fraction);
    kp_buffer_free(&text);
    return made;
}

kp_status srv_job_report(srv_job *job, const char *step, double fraction, kp_error *error) {
    const srv_progress progress = srv_progress_json(&job->tally, step, fraction);
    int64_t found = 0;
    KP_TRY(kp_sql_number(job->work->store,
                         KP_SQL("UPDATE operations SET progress = ? WHERE id = ? AND "
                                "result = 'running' RETURNING id",
                                KP_TEXT(progress.json), KP_NUMBER(job->id)),
                         &found, error));
    job->next_report = srv_now() + REPORT_EVERY_MS;
    return found != 0 ? KP_OK : KP_FAIL(error, KP_ERROR_CANCELLED, "aborted");
}

/* The job's own thread is inside the library meanwhile, so its store is free. */
static bool goes_on(void *context, const char *step, double fraction) {
    srv_job *job = context;
    kp_error error;
    if (!job->work->server->is_stopping &&
        (srv_now() < job->next_report ||
         srv_job_report(job, step, fraction, &error) != KP_ERROR_CANCELLED)) {
        return true;
    }
    job->next_report = 0;
    return false;
}

/* `inventory` is NULL when it could not be taken, for the job's first error. */
static kp_status store_sync(srv_job *job, const char *place, const srv_inventory *inventory) {
    int64_t is_same = 0;
    job->tally.containers = job->tally.analyzed =
        inventory != NULL ? (int64_t)json_object_size(inventory->containers) : 0;
    KP_TRY(srv_job_report(job, NULL, 1, &job->work->error));
    KP_TRY(srv_get_number(job->work,
                          KP_SQL("SELECT place = ? FROM datastores WHERE id = ?", KP_TEXT(place),
                                 KP_NUMBER(job->datastore)),
                          &is_same));
    /* A request that moved the datastore meanwhile has synced it. */
    if (!is_same) {
        return KP_OK;
    }
    return inventory != NULL
               ? srv_inventory_store(job->work, job->datastore, inventory)
               : srv_inventory_store_failure(job->work, job->datastore, job->errors.items[0]);
}

static kp_status run_sync(srv_job *job, const char *place) {
    srv_work *work = job->work;
    srv_inventory inventory;
    const kp_status status =
        srv_inventory_take(work, job->datastore, place, &job->options, &inventory);
    if (status == KP_ERROR_CANCELLED) {
        return status;
    }
    if (status != KP_OK) {
        const char *cause = json_string_value(srv_advice(work, work->error.message));
        KP_TRY_ALLOC(cause != NULL && kp_notes_add(&job->errors, "%s", cause), &work->error);
    }
    for (size_t index = 0; status == KP_OK && index < json_array_size(inventory.warnings);
         index++) {
        KP_TRY_ALLOC(kp_notes_add(&job->warnings, "%s",
                                  json_string_value(json_array_get(inventory.warnings, index))),
                     &work->error);
    }
    KP_TRY(SRV_ATOMICALLY(work, store_sync(job, place, status == KP_OK ? &inventory : NULL)));
    return srv_health_try_targets(work, job->datastore, 0, &job->options);
}

static const char *join_notes(srv_job *job, const char *cause) {
    kp_buffer message = {0};
    const size_t count = job->errors.count + job->warnings.count;
    kp_buffer_add(&message, cause);
    for (size_t index = 0; index < KP_MIN(count, (size_t)MOST_NOTES); index++) {
        kp_buffer_printf(&message, "%s%s", message.size > 0 ? "\n" : "",
                         index < job->errors.count
                             ? job->errors.items[index]
                             : job->warnings.items[index - job->errors.count]);
    }
    if (count > MOST_NOTES) {
        kp_buffer_printf(&message, "\nand %zu more", count - MOST_NOTES);
    }
    const char *joined = kp_arena_take(&job->work->arena, &message);
    return joined != NULL ? json_string_value(srv_message(job->work, joined)) : NULL;
}

/* An operation that stayed `running` would hold up its datastore, so this outwaits a full disk. */
static kp_status finish(srv_job *job, kp_status status) {
    srv_work *work = job->work;
    const char *result = status == KP_OK && job->errors.count == 0 ? "success" : "failure";
    const char *message = join_notes(job, status == KP_OK                ? ""
                                          : status == KP_ERROR_CANCELLED ? SRV_CUT_OFF
                                                                         : work->error.message);
    const kp_statement end = KP_SQL(
        "UPDATE operations SET (result, message, ended, progress) = (?, nullif(?, ''), ?, "
        "json_set(progress, '$.step', NULL)) WHERE id = ? AND result = 'running' RETURNING id",
        KP_TEXT(result), KP_TEXT(message), KP_NUMBER(srv_now()), KP_NUMBER(job->id));
    int64_t found = 0;
    uint64_t heard = 0;
    while ((status = srv_get_number(work, end, &found)) != KP_OK && !work->server->is_stopping) {
        srv_await_news(work->server, &heard);
    }
    const char *notes = status == KP_OK && found == 0 ? join_notes(job, "") : NULL;
    if (notes != NULL && notes[0] != '\0') {
        status = srv_do(work, KP_SQL("UPDATE operations SET message = message || char(10) || ? "
                                     "WHERE id = ? AND result = 'aborted'",
                                     KP_TEXT(notes), KP_NUMBER(job->id)));
    }
    srv_log(work->server, KP_LOG_INFO, "operation %" PRId64 ": %s", job->id,
            found != 0 ? result : "aborted");
    srv_announce(work->server);
    return status;
}

kp_status srv_job_take_next(srv_work *work, bool *had_work) {
    json_t *next = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL(
            "UPDATE operations SET result = 'running', started = ? WHERE id = (SELECT min(id) "
            "FROM operations WHERE result = 'queued' AND datastore NOT IN (SELECT datastore FROM "
            "operations WHERE result = 'running')) RETURNING json_object('id', id, 'datastore', "
            "datastore, 'request', json(request), 'place', "
            "(SELECT place FROM datastores WHERE datastores.id = datastore))",
            KP_NUMBER(srv_now())),
        &next));
    *had_work = next != NULL;
    if (next == NULL) {
        return KP_OK;
    }
    srv_job job = {.work = work,
                   .id = srv_integer(next, "id"),
                   .datastore = srv_integer(next, "datastore"),
                   .request = json_object_get(next, "request"),
                   .options = srv_run_options(work->server)};
    job.options.progress = goes_on;
    job.options.progress_context = &job;
    const kp_status status = finish(&job, strcmp(srv_text(job.request, "type"), "sync") == 0
                                              ? run_sync(&job, srv_text(next, "place"))
                                              : srv_scan(&job));
    kp_notes_free(&job.errors);
    kp_notes_free(&job.warnings);
    return status;
}

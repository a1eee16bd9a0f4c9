#include "server/health.h"

#include "server/advice.h"
#include "server/shapes.h"
#include "server/targets.h"

#include <keyproof/catalog.h>

typedef struct field_list {
    srv_work *work;
    json_t *fields;
} field_list;

static bool add_field(void *context, const char *name, const char *type) {
    const field_list *list = context;
    return json_array_append_new(list->fields,
                                 json_pack("{sO sO}", "name", srv_message(list->work, name), "type",
                                           srv_message(list->work, type))) == 0;
}

static kp_status read_fields(srv_work *work, const char *data, const kp_run_options *options,
                             json_t **fields) {
    *fields = srv_hold(work, json_array());
    const char *container = srv_dump(work, srv_library_container(work, data), 0);
    KP_TRY_ALLOC(*fields && container, &work->error);
    return kp_catalog_each_field(container, options, add_field, &(field_list){work, *fields},
                                 &work->error);
}

static json_t *cause_of_unread(const srv_report *report) {
    json_t *cause = NULL;
    for (size_t index = 0; index < report->count; index++) {
        if (report->results[index].verdict != KP_VERDICT_ERROR) {
            return NULL;
        }
        cause = report->results[index].is_unread ? report->results[index].cause : cause;
    }
    return cause;
}

kp_status srv_cause_of_unread(srv_work *work, const char *data, const json_t *definitions,
                              const kp_run_options *options, const srv_report *report,
                              json_t **cause) {
    json_t *own = srv_hold(work, json_array());
    bool has_targets = false;
    *cause = cause_of_unread(report);
    for (size_t index = 0; *cause != NULL && index < json_array_size(definitions); index++) {
        json_t *definition = json_array_get(definitions, index);
        has_targets |= srv_has_targets(definition);
        KP_TRY_ALLOC(json_array_append(own, srv_without_targets(work, definition)) == 0,
                     &work->error);
    }
    if (!has_targets) {
        return KP_OK;
    }
    srv_report alone;
    const kp_status status = srv_suite_run(work, data, own, options, &alone);
    *cause = status == KP_OK ? cause_of_unread(&alone) : *cause;
    return status == KP_ERROR_CANCELLED ? status : KP_OK;
}

typedef struct trial {
    srv_work *work;
    const char *data;
    const json_t *checks; /* each with `id` and `definition` */
    const kp_run_options *options;
    json_t *problems;
} trial;

static json_t *definitions_of(const trial *job, size_t first, size_t count) {
    json_t *definitions = srv_hold(job->work, json_array());
    for (size_t index = first; index < first + count; index++) {
        json_t *whole = json_object_get(json_array_get(job->checks, index), "definition");
        json_t *own = srv_has_targets(whole) ? srv_without_targets(job->work, whole) : whole;
        if (json_array_append(definitions, own) != 0) {
            return NULL;
        }
    }
    return definitions;
}

/* Each trial opens the data and stops at its first fault, so the checks are tried in halves. */
static kp_status try_checks(const trial *job, size_t first, size_t count) {
    srv_work *work = job->work;
    json_t *check = json_array_get(job->checks, first);
    const kp_status status =
        srv_suite_verify(work, job->data, definitions_of(job, first, count), job->options);
    if (status == KP_OK || status == KP_ERROR_CANCELLED) {
        return status;
    }
    if (count > 1) {
        KP_TRY(try_checks(job, first, count / 2));
        return try_checks(job, first + count / 2, count - count / 2);
    }
    KP_TRY_ALLOC(json_object_set(check, "cause", srv_advice(work, work->error.message)) == 0 &&
                     json_array_append(job->problems, check) == 0,
                 &work->error);
    return KP_OK;
}

kp_status srv_health_examine(srv_work *work, int64_t container, const char *data,
                             const kp_run_options *options, json_t **health) {
    json_t *known = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL(
            "SELECT json_object('is_damaged', is_damaged, 'checks', json((SELECT "
            "json_group_array(json_object('id', id, 'definition', json(definition))) FROM checks "
            "WHERE container = ?1))) FROM containers WHERE id = ?1",
            KP_NUMBER(container)),
        &known));
    const trial job = {work, data, json_object_get(known, "checks"), options,
                       srv_hold(work, json_array())};
    const size_t count = json_array_size(job.checks);
    json_t *fields = NULL;
    srv_report report = {0};
    kp_status status = read_fields(work, data, options, &fields);
    const bool is_opened = status == KP_OK;
    /* The fault that a scan met may lie far from the start. These verdicts are dropped. */
    if (is_opened && count > 0 && srv_integer(known, "is_damaged")) {
        status = srv_suite_run(work, data, definitions_of(&job, 0, count), options, &report);
    }
    KP_TRY(status == KP_ERROR_CANCELLED ? status : KP_OK);
    json_t *cause =
        status != KP_OK ? srv_advice(work, work->error.message) : cause_of_unread(&report);
    *health = srv_hold(work, json_pack("{sO sO sO* sb}", "fields", fields, "problems", job.problems,
                                       "error", cause, "is_opened", is_opened));
    KP_TRY_ALLOC(*health != NULL && (status == KP_OK || cause != NULL), &work->error);
    return cause == NULL && count > 0 ? try_checks(&job, 0, count) : KP_OK;
}

/* A check that can't run now must not seem to pass. */
#define SET_PROBLEM(cause)                                                           \
    "UPDATE checks SET problem = " cause ", last_result = iif(" cause " IS NULL OR " \
    "json_extract(last_result, '$.result') = 'error', last_result, NULL) "

kp_status srv_health_store(srv_work *work, int64_t container, const json_t *health) {
    const json_t *fields = json_object_get(health, "fields");
    const char *fields_json = fields != NULL ? srv_dump(work, fields, 0) : NULL;
    const char *cause = srv_text(health, "error");
    KP_TRY_ALLOC(fields == NULL || fields_json != NULL, &work->error);
    KP_TRY(srv_do(work,
                  KP_SQL("UPDATE containers SET (status, error, fields, is_damaged) = (iif(?1 "
                         "IS NULL, 'Available', 'Unreadable'), ?1, coalesce(?2, fields), ?1 "
                         "NOTNULL AND (?3 OR is_damaged)) WHERE id = ?4",
                         KP_TEXT(cause), KP_TEXT(fields_json),
                         KP_NUMBER(srv_flag(health, "is_opened", false)), KP_NUMBER(container))));
    KP_TRY(srv_do(work, KP_SQL(SET_PROBLEM("?1") "WHERE container = ?2", KP_TEXT(cause),
                               KP_NUMBER(container))));
    const json_t *problems = json_object_get(health, "problems");
    for (size_t index = 0; index < json_array_size(problems); index++) {
        const json_t *problem = json_array_get(problems, index);
        const char *definition = srv_dump(work, json_object_get(problem, "definition"), 0);
        KP_TRY_ALLOC(definition, &work->error);
        /* One that was edited meanwhile was tried then. */
        KP_TRY(srv_do(work, KP_SQL(SET_PROBLEM("?1") "WHERE id = ?2 AND definition = ?3",
                                   KP_TEXT(srv_text(problem, "cause")),
                                   KP_NUMBER(srv_integer(problem, "id")), KP_TEXT(definition))));
    }
    return KP_OK;
}

kp_status srv_health_spread(srv_work *work, int64_t datastore) {
    return srv_do(work,
                  KP_SQL(SET_PROBLEM("error") "FROM containers WHERE containers.id = container "
                                              "AND datastore = ? AND error NOTNULL",
                         KP_NUMBER(datastore)));
}

kp_status srv_health_after_deletion(srv_work *work) {
    return srv_do(work, KP_SQL(SET_PROBLEM("?1") "WHERE EXISTS (SELECT * FROM " CHECK_TARGETS
                                                 " WHERE value NOT IN (SELECT id FROM containers))",
                               KP_TEXT(DELETED_TARGET)));
}

static kp_status try_targets(srv_work *work, int64_t id, const kp_run_options *options) {
    json_t *check = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL("SELECT json_object('definition', definition, 'reading', " CHECK_READING ", "
               "'data', " CONTAINER_DATA
               " || '', 'cause', coalesce(error, (SELECT 'the container ' "
               "|| one.name || ' is ' || lower(one.status) || ': ' || one.error FROM containers AS "
               "one WHERE one.error NOTNULL AND one.id IN (SELECT value FROM " CHECK_TARGETS ")))) "
               "FROM checks JOIN containers ON containers.id = container WHERE checks.id = ?",
               KP_NUMBER(id)),
        &check));
    const char *definition = srv_text(check, "definition");
    const char *cause = srv_text(check, "cause");
    if (check != NULL && cause == NULL) {
        json_t *definitions = srv_hold(work, json_pack("[O]", srv_parse(work, definition)));
        const kp_status status =
            srv_suite_verify(work, srv_text(check, "data"), definitions, options);
        KP_TRY(status == KP_ERROR_CANCELLED ? status : KP_OK);
        cause = status != KP_OK ? json_string_value(srv_advice(work, work->error.message)) : NULL;
        KP_TRY_ALLOC(status == KP_OK || cause != NULL, &work->error);
    }
    return srv_do(work,
                  KP_SQL(SET_PROBLEM("?1") "WHERE id = ?2 AND definition = ?3 AND " CHECK_READING
                                           " = ?4",
                         KP_TEXT(cause), KP_NUMBER(id), KP_TEXT(definition),
                         KP_TEXT(srv_text(check, "reading"))));
}

kp_status srv_health_try_targets(srv_work *work, int64_t datastore, int64_t container,
                                 const kp_run_options *options) {
    json_t *ids = NULL;
    KP_TRY(srv_get_json(
        work,
        KP_SQL("WITH changed AS (SELECT id FROM containers WHERE datastore = ? OR id = ?) SELECT "
               "json_group_array(DISTINCT checks.id) FROM checks, " CHECK_TARGETS " WHERE "
               "container IN changed OR value IN changed",
               KP_NUMBER(datastore), KP_NUMBER(container)),
        &ids));
    for (size_t index = 0; index < json_array_size(ids); index++) {
        KP_TRY(try_targets(work, json_integer_value(json_array_get(ids, index)), options));
    }
    return KP_OK;
}

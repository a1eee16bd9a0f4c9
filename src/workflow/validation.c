#include "workflow/validation.h"

#include "engine/examples.h"
#include "engine/failed_rows.h"
#include "engine/run.h"
#include "formats/json/pages.h"
#include "model/choice.h"
#include "source/files.h"
#include "workflow/session.h"
#include "workflow/spaces.h"

kp_status kp_validation_begin(kp_validation *validation, kp_store *store,
                              const kp_workflow *workflow, const kp_run_options *options,
                              kp_error *error) {
    KP_TRY(kp_engine_start(&validation->engine, options, error));
    validation->engine.orders_by_key = true;
    kp_report *report = validation->engine.report;
    kp_view *view = KP_NEW(&report->arena, kp_view, 1);
    KP_TRY_ALLOC(view, error);
    const kp_reader reader = {workflow->file, &report->arena, error};
    KP_TRY(kp_view_read(&reader, workflow->definition, store, &report->warnings, &report->skipped,
                        view));
    validation->view = view;
    validation->work = (kp_work){.engine = &validation->engine, .container = &view->source};
    for (size_t index = 0; index < view->rule_count; index++) {
        kp_result result = {.check = view->rules[index].constraint.check,
                            .container = &view->source};
        result.check.only_warns = false;
        result.check.fail_on_empty = validation->engine.options.fail_on_empty;
        KP_TRY_ALLOC(KP_PUSH(report->results, result), error);
    }
    return KP_OK;
}

static kp_status open_instances(kp_validation *validation, kp_error *error) {
    kp_work *work = &validation->work;
    KP_TRY(kp_work_open(work, error));
    if (!kp_source_has_pages(work->source)) {
        return KP_OK;
    }
    const kp_view *view = validation->view;
    const char *name = kp_arena_printf(&validation->engine.report->arena, "%s/%s",
                                       view->external_id, view->version);
    KP_TRY_ALLOC(name, error);
    kp_source *pages = work->source;
    const kp_status status = kp_pages_open(pages, view->space, name, &work->source, error);
    kp_source_close(pages);
    return status;
}

/* A column that the view names must exist. The usual one need not; `rows` are those to seek it in,
 * or NULL for all. */
static kp_status find_optional(kp_source *source, const char *named, const char *usual,
                               const kp_row_set *rows, const kp_field **field, kp_error *error) {
    if (named == NULL && !kp_source_has_column(source, usual)) {
        KP_TRY(kp_source_find_columns(source, rows, error));
    }
    return named != NULL || kp_source_has_column(source, usual)
               ? source->methods->find(source, named != NULL ? named : usual, field, error)
               : KP_OK;
}

static kp_status find_id(const kp_view *view, kp_source *source, kp_error *error) {
    if (source->identity.id != NULL && view->id_column == NULL) {
        return KP_OK; /* the nodes of RDF have their own */
    }
    source->identity.default_space = view->space;
    const kp_status status =
        source->methods->find(source, view->id_column != NULL ? view->id_column : "externalId",
                              &source->identity.id, error);
    if (status == KP_ERROR_USAGE && view->id_column == NULL) {
        kp_error_prefix(error, "name the column of ids in the view, as in 'instance: {external_id: "
                               "id}', since ");
    }
    return status;
}

static kp_status keep_to_spaces(kp_validation *validation, kp_error *error) {
    const kp_view *view = validation->view;
    kp_source *source = validation->work.source;
    KP_TRY(
        find_optional(source, view->space_column, "space", NULL, &source->identity.space, error));
    if (source->identity.space == NULL) {
        if (kp_strings_have(view->instance_spaces, view->space) || source->column_count == 0) {
            return KP_OK;
        }
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s has no column 'space', so all its instances are in '%s', which is not "
                       "among the view's instance_spaces; name the column, as in 'instance: "
                       "{space: site}'",
                       kp_source_name(source), view->space);
    }
    kp_report *report = validation->engine.report;
    const char *filter = kp_space_filter(view, source, &report->arena);
    KP_TRY_ALLOC(filter, error);
    for (size_t index = 0; index < report->results.count; index++) {
        report->results.items[index].check.filter = filter;
    }
    return KP_OK;
}

static kp_status find_space_and_time(kp_validation *validation, const kp_row_set *rows,
                                     kp_error *error) {
    const kp_view *view = validation->view;
    kp_source *source = validation->work.source;
    KP_TRY(
        find_optional(source, view->space_column, "space", rows, &source->identity.space, error));
    return find_optional(source, view->time_column, "lastUpdatedTime", rows, &validation->time,
                         error);
}

kp_rule_counts kp_validation_counts(const kp_validation *validation, size_t rule) {
    const kp_result *result = kp_report_result(validation->engine.report, rule);
    kp_rule_counts counts;
    (void)kp_result_figure(result, KP_FIGURE_RECORDS, &counts.instances);
    (void)kp_result_figure(result, KP_FIGURE_DUPLICATE_GROUPS, &counts.duplicated_values);
    (void)kp_result_figure(result, KP_FIGURE_ANOMALOUS_RECORDS, &counts.duplicated_instances);
    counts.distinct_values =
        counts.instances - counts.duplicated_instances + counts.duplicated_values;
    return counts;
}

kp_status kp_validation_count(kp_validation *validation, kp_error *error) {
    kp_work *work = &validation->work;
    KP_TRY(open_instances(validation, error));
    KP_TRY(find_id(validation->view, work->source, error));
    if (validation->view->instance_spaces.count > 0) {
        KP_TRY(keep_to_spaces(validation, error));
    }
    KP_TRY(kp_work_judge(work, error));
    const char *cause = kp_report_error(validation->engine.report, 0);
    if (cause != NULL) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s", cause);
    }
    bool has_records = false;
    for (size_t rule = 0; rule < work->tasks.count; rule++) {
        has_records |= kp_validation_counts(validation, rule).instances > 0;
    }
    KP_TRY(kp_verify_spaces(validation->view, work->source, has_records, error));
    kp_row_set rows;
    const kp_status status = kp_found_rows(work->tasks.items, work->tasks.count, &rows)
                                 ? find_space_and_time(validation, &rows, error)
                                 : KP_FAIL_MEMORY(error);
    kp_row_set_free(&rows);
    return status;
}

void kp_validation_free(kp_validation *validation) {
    kp_work_free(&validation->work);
    kp_report_free(validation->engine.report);
}

/* By rule id, or by the view's name, which is their class. */
static kp_status keep_chosen(kp_validation *validation, kp_error *error) {
    const char *const *only = validation->engine.options.only;
    kp_report *report = validation->engine.report;
    const size_t count = report->results.count;
    kp_check *checks = KP_NEW(&report->arena, kp_check, count);
    KP_TRY_ALLOC(checks, error);
    report->results.count = 0;
    for (size_t index = 0; index < count; index++) {
        checks[index] = report->results.items[index].check;
        checks[index].tags = &validation->view->external_id;
        checks[index].tag_count = 1;
        if (kp_is_chosen(&checks[index], only)) {
            report->results.items[report->results.count++] = report->results.items[index];
        }
    }
    report->skipped.count = only != NULL ? 0 : report->skipped.count;
    KP_TRY(kp_verify_choice(checks, count, only, &report->arena, error));
    return report->results.count > 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE, "no check to run: no name or tag was chosen");
}

static kp_status check(kp_session *session, const char *name, kp_validation *validation) {
    kp_error *error = session->error;
    kp_workflow workflow;
    KP_TRY(kp_session_refresh(session));
    KP_TRY(kp_session_find(session, name, &workflow));
    KP_TRY(kp_validation_begin(validation, session->store, &workflow, session->options.run, error));
    KP_TRY(keep_chosen(validation, error));
    const char *failed_rows = validation->engine.options.failed_rows;
    if (failed_rows != NULL) {
        KP_TRY(kp_failed_rows_validate(failed_rows, validation->engine.report, error));
    }
    KP_TRY(kp_validation_count(validation, error));
    return kp_work_explain(&validation->work, error);
}

kp_status kp_workflows_check(const kp_workflow_options *options, const char *name,
                             kp_report **report, kp_error *error) {
    kp_session session;
    kp_validation validation = {0};
    kp_status status = kp_session_begin(&session, options, error);
    if (status == KP_OK) {
        status = check(&session, name, &validation);
    }
    *report = status == KP_OK ? validation.engine.report : NULL;
    validation.engine.report = status == KP_OK ? NULL : validation.engine.report;
    kp_validation_free(&validation);
    return kp_session_end(&session, status);
}

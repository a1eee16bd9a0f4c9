/* A run of one container's checks that gives its failed rows as Arrow, in place of a report. */
#include "check/suite.h"
#include "engine/failures.h"
#include "engine/run.h"
#include "engine/work.h"

#include <keyproof/arrow.h>

static kp_status find_container(const kp_report *report, const char *name,
                                const kp_container **found, kp_error *error) {
    for (size_t index = 0; index < report->results.count; index++) {
        const kp_container *container = report->results.items[index].container;
        if (strcmp(container->name, name) != 0) {
            continue;
        }
        if (*found != NULL && *found != container) {
            return KP_FAIL(error, KP_ERROR_USAGE, "several containers are named '%s'; rename one",
                           name);
        }
        *found = container;
    }
    return *found != NULL
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE,
                         "no check runs on a container named '%s'; take a name from the report",
                         name);
}

static kp_status stream_failures(kp_work *work, kp_arrow_stream *stream, kp_error *error) {
    if (work->engine->options.spark != NULL || work->container->format == KP_INPUT_CATALOG) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the rows of %s stay in Spark; have it write them with failed_rows, as in "
                       "failed_rows='failed.parquet'",
                       work->container->name);
    }
    KP_TRY(kp_work_open(work, error));
    KP_TRY(kp_work_judge(work, error));
    for (size_t index = 0; index < work->tasks.count; index++) {
        const kp_task *task = &work->tasks.items[index];
        if (task->is_abandoned) {
            return KP_FAIL(error, KP_ERROR_DATA, "%s", task->result->message);
        }
    }
    kp_failures *failures = NULL;
    kp_export rows;
    kp_status status = kp_failures_read(work->tasks.items, work->tasks.count, KP_FORM_DISPLAY,
                                        &failures, &rows, error);
    if (status == KP_OK) {
        status = kp_export_arrow(&rows, stream, error);
    }
    kp_failures_free(failures);
    return status;
}

static kp_status run(const kp_suite *suite, const char *name, kp_work *work,
                     kp_arrow_stream *stream, kp_error *error) {
    kp_engine *engine = work->engine;
    engine->options.failed_rows = ""; /* any name has the tasks mark their failed rows */
    KP_TRY(kp_suite_plan(suite, &engine->options, engine->report, error));
    KP_TRY(find_container(engine->report, name, &work->container, error));
    return stream_failures(work, stream, error);
}

kp_status kp_suite_failed_rows(const kp_suite *suite, const kp_run_options *options,
                               const char *container, struct ArrowArrayStream *rows,
                               kp_error *error) {
    *rows = (kp_arrow_stream){0};
    kp_engine engine = {0};
    KP_TRY(kp_engine_start(&engine, options, error));
    kp_work work = {.engine = &engine};
    const kp_status status = run(suite, container, &work, rows, error);
    kp_work_free(&work);
    kp_report_free(engine.report);
    return status;
}

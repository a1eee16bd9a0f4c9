/* A run of one container's checks that gives its failed rows to the caller, in place of a report.
 */
#include "engine/baseline/baselines.h"
#include "engine/failures.h"
#include "engine/run.h"
#include "engine/work.h"
#include "formats/arrow/write.h"
#include "suite/suite.h"
#include "value/column.h"

#include <keyproof/arrow.h>

typedef struct receiver {
    kp_arrow_stream *stream; /* or NULL, for `take` */
    kp_row_fn take;
    void *context;
} receiver;

/* Without a name, any will do. */
static kp_status find_container(const kp_report *report, const char *name,
                                const kp_container **found, kp_error *error) {
    for (size_t index = 0; index < report->results.count; index++) {
        const kp_container *container = report->results.items[index].container;
        if (name != NULL && strcmp(container->name, name) != 0) {
            continue;
        }
        if (*found != NULL && *found != container && name == NULL) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the checks are on several containers; make a suite for each");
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
                         name != NULL ? name : "");
}

static kp_status give_each(const kp_sink_rows *rows, receiver to, kp_workspace *space,
                           kp_error *error) {
    const size_t count = rows->row.member_count;
    for (;;) {
        const kp_value *values = NULL;
        KP_TRY(kp_sink_next(rows, &values, error));
        if (values == NULL) {
            return KP_OK;
        }
        kp_arena_reset(&space->arena);
        kp_cell *cells = KP_NEW(&space->arena, kp_cell, count);
        KP_TRY_ALLOC(cells, error);
        for (size_t index = 0; index < count; index++) {
            const kp_text text = kp_sink_text(rows, values, index, &space->scratch);
            cells[index] =
                (kp_cell){rows->row.members[index].name,
                          text.data != NULL ? kp_arena_text(&space->arena, text) : NULL, text.size};
            KP_TRY_ALLOC(!space->scratch.failed && (cells[index].text != NULL || text.data == NULL),
                         error);
        }
        KP_TRY(kp_go_on(to.take(to.context, cells, count), error));
    }
}

static kp_status stream_failures(kp_work *work, receiver to, kp_error *error) {
    if (work->engine->options.spark != NULL ||
        kp_format_has(work->container->format, KP_IS_CATALOG)) {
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
    kp_sink_rows rows;
    kp_workspace space = {0};
    kp_status status = kp_failures_read(work->tasks.items, work->tasks.count,
                                        to.stream != NULL ? KP_FORM_STORED : KP_FORM_DISPLAY,
                                        &failures, &rows, error);
    if (status == KP_OK) {
        status = to.stream != NULL ? kp_arrow_write(&rows, to.stream, error)
                                   : give_each(&rows, to, &space, error);
    }
    kp_workspace_free(&space);
    kp_failures_free(failures);
    return status;
}

static kp_status run(const kp_suite *suite, const kp_run_options *options, const char *name,
                     receiver to, kp_error *error) {
    kp_engine engine = {0};
    KP_TRY(kp_engine_start(&engine, options, error));
    engine.options.failed_rows = ""; /* any name has the tasks mark their failed rows */
    engine.options.write_baseline = NULL;
    kp_work work = {.engine = &engine};
    kp_status status = kp_baselines_open(&engine, error);
    status = status == KP_OK ? kp_suite_plan(suite, &engine.options, engine.report, error) : status;
    status = status == KP_OK ? find_container(engine.report, name, &work.container, error) : status;
    status = status == KP_OK ? stream_failures(&work, to, error) : status;
    kp_work_free(&work);
    kp_baselines_free(engine.baselines);
    kp_report_free(engine.report);
    return status;
}

kp_status kp_suite_failed_rows(const kp_suite *suite, const kp_run_options *options,
                               const char *container, struct ArrowArrayStream *rows,
                               kp_error *error) {
    *rows = (kp_arrow_stream){0};
    return run(suite, options, container, (receiver){.stream = rows}, error);
}

kp_status kp_suite_each_failed_row(const kp_suite *suite, const kp_run_options *options,
                                   kp_row_fn take, void *context, kp_error *error) {
    return run(suite, options, NULL, (receiver){.take = take, .context = context}, error);
}

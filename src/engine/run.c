#include "engine/run.h"

#include "check/suite.h"
#include "engine/examples.h"
#include "engine/failed_rows.h"
#include "engine/scan.h"

#include <time.h>

enum { MOST_THREADS = 1024 };

/* The checks on one container. */
typedef struct work {
    kp_engine *engine;
    const kp_container *container;
    KP_VECTOR(kp_task) tasks;
    KP_VECTOR(const char *) fields;
    KP_VECTOR(kp_row_filter *) filters;
    kp_source *source;
} work;

static bool gather_tasks(work *job) {
    kp_report *report = job->engine->report;
    for (size_t index = 0; index < report->results.count; index++) {
        kp_result *result = &report->results.items[index];
        if (result->container != job->container) {
            continue;
        }
        bool gathered = KP_PUSH(job->tasks, (kp_task){.engine = job->engine, .result = result});
        for (size_t field = 0; gathered && field < result->check.field_count; field++) {
            gathered = KP_PUSH(job->fields, result->check.fields[field]);
        }
        if (!gathered) {
            return false;
        }
    }
    return true;
}

/* The verdicts stand when what follows them fails, but the run's outcome is an error. */
static kp_status note_failure(const work *job, kp_status status, kp_error *error) {
    if (status == KP_OK || status == KP_ERROR_CANCELLED) {
        return status;
    }
    KP_TRY_ALLOC(kp_notes_add(&job->engine->report->errors, "%s", error->message), error);
    return KP_OK;
}

static kp_status bind_task(work *job, kp_task *task, kp_error *error) {
    KP_TRY(kp_task_bind(task, error));
    const char *text = task->result->check.filter;
    if (text == NULL) {
        return KP_OK;
    }
    for (const kp_task *earlier = job->tasks.items; earlier < task; earlier++) {
        if (earlier->filter != NULL && strcmp(earlier->result->check.filter, text) == 0) {
            task->filter = earlier->filter;
            return KP_OK;
        }
    }
    KP_TRY_ALLOC(KP_PUSH(job->filters, NULL), error);
    kp_row_filter **opened = &job->filters.items[job->filters.count - 1];
    KP_TRY(kp_row_filter_open(job->engine, job->source, text, opened, error));
    task->filter = *opened;
    return KP_OK;
}

static kp_status run_tasks(work *job, kp_error *error) {
    const kp_run_options *options = &job->engine->options;
    const kp_source_setup setup = {options->threads, options->temp_dir,
                                   &job->engine->report->warnings, job->fields.items,
                                   job->fields.count};
    kp_task *tasks = job->tasks.items;
    const size_t count = job->tasks.count;
    const kp_status opened = kp_source_open(job->container, &setup, &job->source, error);
    for (size_t index = 0; index < count; index++) {
        tasks[index].source = job->source;
        if (opened != KP_OK || bind_task(job, &tasks[index], error) != KP_OK) {
            KP_TRY(kp_task_abandon(&tasks[index], error));
        }
    }
    KP_TRY(kp_scan_run(tasks, count, error));

    bool any_judged = false;
    for (size_t index = 0; index < count; index++) {
        any_judged |= !tasks[index].is_abandoned;
    }
    if (any_judged) {
        KP_TRY(note_failure(job, kp_examples_fetch(tasks, count, error), error));
    }
    if (any_judged && options->failed_rows != NULL) {
        KP_TRY(note_failure(job, kp_failed_rows_write(tasks, count, error), error));
    }
    return KP_OK;
}

static kp_status run_container(kp_engine *engine, const kp_container *container, kp_error *error) {
    work job = {.engine = engine, .container = container};
    const kp_status status = gather_tasks(&job) ? run_tasks(&job, error) : KP_FAIL_MEMORY(error);
    for (size_t index = 0; index < job.tasks.count; index++) {
        kp_task_free(&job.tasks.items[index]);
    }
    for (size_t index = 0; index < job.filters.count; index++) {
        kp_row_filter_close(job.filters.items[index]);
    }
    kp_source_close(job.source);
    free((void *)job.filters.items);
    free(job.tasks.items);
    free((void *)job.fields.items);
    return status;
}

static kp_status run_plan(kp_engine *engine, const kp_suite *suite, kp_error *error) {
    KP_TRY(kp_suite_plan(suite, &engine->options, engine->report, error));
    if (engine->options.failed_rows != NULL) {
        KP_TRY(kp_failed_rows_validate(engine->options.failed_rows, engine->report, error));
    }
    const kp_result *results = engine->report->results.items;
    for (size_t index = 0; index < engine->report->results.count; index++) {
        size_t first = 0;
        while (results[first].container != results[index].container) {
            first++;
        }
        if (first == index) {
            KP_TRY(run_container(engine, results[index].container, error));
        }
    }
    return KP_OK;
}

static kp_status take_options(const kp_run_options *given, kp_run_options *options,
                              kp_error *error) {
    *options = (kp_run_options)KP_RUN_OPTIONS_INIT;
    if (given != NULL) {
        if (given->size <= offsetof(kp_run_options, progress_context) ||
            given->size > sizeof *options) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the run's options have an unknown size; start from the "
                           "KP_RUN_OPTIONS_INIT of this library's header or an earlier one");
        }
        memcpy(options, given, given->size);
    }
    if (options->threads > MOST_THREADS) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%zu threads are too many; ask for %d at most",
                       options->threads, MOST_THREADS);
    }
    if (options->threads == 0) {
        options->threads = kp_core_count();
    }
    if (options->temp_dir == NULL) {
        const char *chosen = getenv("TMPDIR");
        options->temp_dir = chosen != NULL && chosen[0] != '\0' ? chosen : "/tmp";
    }
    return KP_OK;
}

kp_status kp_engine_run(const kp_suite *suite, const kp_run_options *options, unsigned dropped_bits,
                        kp_report **report, kp_error *error) {
    *report = NULL;
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    kp_engine engine = {.dropped_bits = dropped_bits,
                        .now = (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000};
    KP_TRY(take_options(options, &engine.options, error));
    engine.progress.tell = engine.options.progress;
    engine.progress.context = engine.options.progress_context;
    engine.report = calloc(1, sizeof *engine.report);
    KP_TRY_ALLOC(engine.report, error);
    const kp_status status = run_plan(&engine, suite, error);
    if (status == KP_OK) {
        *report = engine.report;
    } else {
        kp_report_free(engine.report);
    }
    return status;
}

kp_status kp_suite_run(const kp_suite *suite, const kp_run_options *options, kp_report **report,
                       kp_error *error) {
    return kp_engine_run(suite, options, 0, report, error);
}

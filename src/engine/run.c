/* A run, from a suite to a report. Start here to read the engine:
 *
 *     run.c       plans a result for each check, and takes the containers one after another
 *     work.c      opens a container, and makes a task of each of its checks
 *     pushdown.c  has a database count for a task, where that is exact
 *     scan.c      reads for the other tasks, and hands the batches to their rules (rules/)
 *     doubts.c    holds each pass to the other readings of the data
 *     examples.c  fetches the rows that the report shows
 *
 * All of this is on the caller's thread; only a source's read has workers. */
#include "engine/run.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/temp_file.h"
#include "engine/baseline/baselines.h"
#include "engine/failed_rows.h"
#include "engine/missing_tables.h"
#include "engine/work.h"
#include "suite/suite.h"

enum { MEMORY_OF_A_THREAD = 64 * KP_MB, MEMORY_OF_A_CHECK = 16 << 10, CHECKS_IN_THE_MARGIN = 2048 };

static kp_status run_work(kp_work *work, kp_error *error) {
    KP_TRY(kp_work_decide(work, error));
    return kp_work_explain(work, error);
}

typedef kp_status (*work_fn)(kp_work *work, kp_error *error);

/* Where a result stands among those on its container. */
typedef struct result_link {
    bool follows;
    size_t next; /* 0 for none */
} result_link;

static bool link_results(const kp_report *report, result_link *links) {
    kp_text_index latest = {.collation = &kp_address_collation};
    bool linked = true;
    for (size_t index = 0; linked && index < report->results.count; index++) {
        size_t *previous =
            kp_text_index_at(&latest, kp_address_key(report->results.items[index].container, 0));
        linked = previous != NULL;
        if (linked && *previous != KP_NOT_INDEXED) {
            links[*previous].next = index;
            links[index].follows = true;
        }
        if (linked) {
            *previous = index;
        }
    }
    kp_text_index_free(&latest);
    return linked;
}

static kp_status run_container(kp_engine *engine, const result_link *links, size_t first,
                               work_fn perform, kp_error *error) {
    kp_result *results = engine->report->results.items;
    kp_work work = {.engine = engine, .container = results[first].container};
    bool added = kp_work_add(&work, &results[first]);
    for (size_t index = links[first].next; added && index != 0; index = links[index].next) {
        added = kp_work_add(&work, &results[index]);
    }
    const kp_status status = added ? perform(&work, error) : KP_FAIL_MEMORY(error);
    kp_work_free(&work);
    return status;
}

static kp_status run_containers(kp_engine *engine, const kp_suite *suite, work_fn perform,
                                kp_error *error) {
    KP_TRY(kp_suite_plan(suite, &engine->options, engine->report, error));
    if (engine->options.failed_rows != NULL) {
        KP_TRY(kp_failed_rows_validate(engine->options.failed_rows, engine->report, error));
    }
    const size_t count = engine->report->results.count;
    if (count > CHECKS_IN_THE_MARGIN + engine->options.memory_limit / MEMORY_OF_A_CHECK) {
        return KP_FAIL_LIMIT(error, "a run of so many checks",
                             " to 16 KB for each, or choose some with --only");
    }
    result_link *links = KP_NEW(&engine->report->arena, result_link, count);
    KP_TRY_ALLOC(links != NULL && link_results(engine->report, links), error);
    for (size_t index = 0; index < count; index++) {
        KP_TRY(links[index].follows ? KP_OK : run_container(engine, links, index, perform, error));
    }
    return KP_OK;
}

static kp_status run_plan(kp_engine *engine, const kp_suite *suite, work_fn perform,
                          kp_error *error) {
    kp_shared_session session = {0};
    engine->session = &session;
    const kp_status status = run_containers(engine, suite, perform, error);
    engine->session = NULL;
    kp_shared_session_close(&session);
    return status;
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
    if (options->threads > KP_MOST_THREADS) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%zu threads are too many; ask for %d at most",
                       options->threads, KP_MOST_THREADS);
    }
    if (options->memory_limit == 0) {
        options->memory_limit = kp_default_memory_limit();
    }
    const size_t affordable = options->memory_limit / MEMORY_OF_A_THREAD;
    options->threads = options->threads == 0 ? KP_MIN(kp_core_count(), KP_MAX(affordable, 1))
                                             : KP_MIN(options->threads, KP_MAX(affordable, 2));
    options->temp_dir = kp_temp_folder(options->temp_dir);
    return KP_OK;
}

kp_status kp_engine_start(kp_engine *engine, const kp_run_options *options, kp_error *error) {
    engine->now = kp_now();
    KP_TRY(take_options(options, &engine->options, error));
    engine->progress.tell = engine->options.progress;
    engine->progress.context = engine->options.progress_context;
    engine->report = calloc(1, sizeof *engine->report);
    KP_TRY_ALLOC(engine->report, error);
    if (engine->options.roots != NULL && !engine->options.roots_are_resolved) {
        engine->options.roots = kp_roots_resolve(engine->options.roots, &engine->report->arena);
        if (engine->options.roots == NULL) {
            kp_report_free(engine->report);
            engine->report = NULL;
            return KP_FAIL_MEMORY(error);
        }
    }
    return KP_OK;
}

static kp_status run_suite(kp_engine *engine, const kp_suite *suite, kp_error *error) {
    KP_TRY(kp_baselines_open(engine, error));
    KP_TRY(run_plan(engine, suite, run_work, error));
    KP_TRY(kp_drop_skipped_results(engine->report, error));
    return kp_baselines_save(engine, error);
}

kp_status kp_engine_run(const kp_suite *suite, const kp_run_options *options, unsigned dropped_bits,
                        kp_report **report, kp_error *error) {
    *report = NULL;
    kp_engine engine = {.dropped_bits = dropped_bits};
    KP_TRY(kp_engine_start(&engine, options, error));
    const kp_status status = run_suite(&engine, suite, error);
    kp_baselines_free(engine.baselines);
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

kp_status kp_suite_verify(const kp_suite *suite, const kp_run_options *options, kp_error *error) {
    kp_engine engine = {0};
    KP_TRY(kp_engine_start(&engine, options, error));
    const kp_status status = run_plan(&engine, suite, kp_work_verify, error);
    kp_report_free(engine.report);
    return status;
}

#include "engine/work.h"

#include "base/memory.h"
#include "engine/baseline/baselines.h"
#include "engine/doubts.h"
#include "engine/examples.h"
#include "engine/failed_rows.h"
#include "engine/filter_members.h"
#include "engine/missing_tables.h"
#include "engine/pushdown.h"
#include "engine/scan.h"
#include "sql/remote.h"

enum { LEAST_FOR_A_TASK = 3 * KP_MB }; /* in each thread, however much it spills */

kp_work *kp_work_on(kp_work *work, const kp_container *container) {
    if (container == work->container) {
        return work;
    }
    for (size_t index = 0; index < work->others.count; index++) {
        if (work->others.items[index]->container == container) {
            return work->others.items[index];
        }
    }
    kp_work *other = KP_NEW(&work->engine->report->arena, kp_work, 1);
    if (other == NULL || !KP_PUSH(work->others, other)) {
        return NULL;
    }
    *other = (kp_work){.engine = work->engine, .container = container};
    return other;
}

static bool add_fields(kp_work *work, const char *const *fields, size_t count) {
    bool added = work != NULL;
    for (size_t field = 0; added && field < count; field++) {
        added = kp_key_part_add_clues(work->engine, fields[field], &work->fields);
    }
    return added;
}

bool kp_work_add(kp_work *work, kp_result *result) {
    const kp_check *check = &result->check;
    const size_t bounds = check->period != NULL ? KP_PERIOD_BOUNDS : 0;
    bool added = KP_PUSH(work->tasks, (kp_task){.engine = work->engine, .result = result}) &&
                 add_fields(work, check->fields, check->field_count) &&
                 add_fields(work, check->period, bounds);
    for (size_t index = 0; added && index < check->other_count; index++) {
        kp_work *other = kp_work_on(work, check->others[index].container);
        added = add_fields(other, check->others[index].fields, check->field_count) &&
                add_fields(other, check->period, bounds);
    }
    return added;
}

static bool gather_tasks(kp_work *work) {
    kp_report *report = work->engine->report;
    bool gathered = true;
    for (size_t index = 0; gathered && index < report->results.count; index++) {
        kp_result *result = &report->results.items[index];
        gathered = result->container != work->container || kp_work_add(work, result);
    }
    return gathered;
}

static kp_status poll(void *progress, kp_error *error) {
    return kp_progress_poll(progress, error);
}

kp_source_setup kp_work_setup(kp_work *work) {
    const kp_run_options *options = &work->engine->options;
    return (kp_source_setup){
        options->threads,        options->temp_dir,     &work->engine->report->warnings,
        work->fields.items,      work->fields.count,    options->memory_limit,
        options->roots,          options->spark,        poll,
        &work->engine->progress, work->engine->session, &work->doubts,
        work->first_reading,     work->batch,           work->engine->now,
        &work->lacks_table};
}

kp_status kp_work_connect(kp_work *work, kp_error *error) {
    const kp_source_setup setup = kp_work_setup(work);
    if (kp_format_has(work->container->format, KP_IS_IN_MEMORY)) {
        return kp_source_make(work->container, &setup, work->container->format->open, &work->source,
                              error);
    }
    return (kp_dialect_for(work->container, &setup) != NULL ? kp_remote_open : kp_source_open)(
        work->container, &setup, &work->source, error);
}

static kp_status open_source(kp_work *work, kp_error *error) {
    KP_TRY(kp_work_connect(work, error));
    if (work->container->snapshot != NULL && work->source->snapshot == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "only a Delta or Iceberg table has snapshots; leave the snapshot out");
    }
    if (work->source->remote != NULL) {
        for (size_t path = 0; path < work->container->path_count; path++) {
            KP_TRY_ALLOC(kp_report_add_input(work->engine->report, work->container->paths[path]),
                         error);
        }
        return work->source->remote->from != NULL ? KP_OK
                                                  : kp_remote_refuse_table(work->source, error);
    }
    for (size_t file = 0; file < work->source->file_count; file++) {
        KP_TRY_ALLOC(kp_report_add_input(work->engine->report, work->source->files[file]), error);
    }
    for (size_t file = 0; file < work->source->side_files.count; file++) {
        KP_TRY_ALLOC(
            kp_report_add_input(work->engine->report, work->source->side_files.items[file]), error);
    }
    return KP_OK;
}

kp_status kp_work_open(kp_work *work, kp_error *error) {
    KP_TRY_ALLOC(work->tasks.count > 0 || gather_tasks(work), error);
    work->spill = kp_spill_new(work->engine->options.temp_dir, work->engine->options.threads);
    KP_TRY_ALLOC(work->spill, error);
    return open_source(work, error);
}

static kp_status open_other(kp_work *other, kp_error *error) {
    if (other->source == NULL && other->refusal == NULL) {
        kp_error *cause = KP_NEW(&other->engine->report->arena, kp_error, 1);
        KP_TRY_ALLOC(cause, error);
        other->refusal = open_source(other, cause) != KP_OK ? cause : NULL;
    }
    if (other->refusal != NULL) {
        *error = *other->refusal;
        return error->status;
    }
    return KP_OK;
}

/* How many tasks may share a read of the data. */
static size_t most_at_once(const kp_work *work) {
    const kp_run_options *options = &work->engine->options;
    const size_t budget = kp_memory_for_reading(options->memory_limit) / options->threads;
    return KP_MAX(budget / LEAST_FOR_A_TASK, 1);
}

static kp_budget budget_for_each(const kp_work *work) {
    const kp_run_options *options = &work->engine->options;
    size_t sharers = 0;
    for (size_t index = 0; index < work->tasks.count; index++) {
        sharers += work->tasks.items[index].result->check.rule->steps->form == KP_FORM_KEY;
    }
    sharers = KP_MIN(sharers, most_at_once(work));
    return (kp_budget){.spill = work->spill,
                       .bytes = kp_memory_for_keys(options->memory_limit) / options->threads /
                                KP_MAX(sharers, 1)};
}

static kp_status open_filter(kp_work *work, const char *text, kp_task_input *input,
                             kp_error *error) {
    if (text == NULL) {
        return KP_OK;
    }
    size_t *known = kp_text_index_at(&work->filter_places, kp_text_of(text));
    KP_TRY_ALLOC(known, error);
    if (*known != KP_NOT_INDEXED) {
        input->filter = work->filters.items[*known];
        return KP_OK;
    }
    KP_TRY_ALLOC(KP_PUSH(work->filters, NULL), error);
    kp_row_filter **opened = &work->filters.items[work->filters.count - 1];
    KP_TRY(kp_row_filter_open(work->engine, work->source, text, opened, error));
    KP_TRY(kp_seek_members(kp_row_filter_input(*opened), kp_row_filter_tree(*opened), error));
    input->filter = *opened;
    *known = work->filters.count - 1;
    return KP_OK;
}

static kp_status open_others(kp_work *work, kp_task *task, kp_error *error) {
    const kp_check *check = &task->result->check;
    task->others = KP_NEW(&work->source->arena, kp_task_input, check->other_count);
    KP_TRY_ALLOC(task->others, error);
    for (size_t index = 0; index < check->other_count; index++) {
        kp_work *other = kp_work_on(work, check->others[index].container);
        other->batch = other->container->is_history ? work->source : NULL;
        KP_TRY(open_other(other, error));
        task->others[index].source = other->source;
        KP_TRY(open_filter(other, check->others[index].filter, &task->others[index], error));
    }
    return KP_OK;
}

static kp_status bind_task(kp_work *work, kp_task *task, kp_budget budget, kp_error *error) {
    task->own.source = work->source;
    task->budget = budget;
    KP_TRY(open_others(work, task, error));
    KP_TRY(kp_task_bind(task, error));
    KP_TRY(open_filter(work, task->result->check.filter, &task->own, error));
    KP_TRY(kp_baselines_claim(task, error));
    /* Only a read of the keys shows whether they are lists. */
    return task->seeks_lists && kp_is_database(work->container) ? KP_OK
                                                                : kp_pushdown_choose(task, error);
}

static kp_status answer_subqueries(kp_task *task, kp_error *error) {
    const bool reads_here = !task->is_done && task->pushed == NULL;
    for (size_t index = 0; reads_here && index < kp_task_input_count(task); index++) {
        kp_row_filter *filter = kp_task_input_at(task, index)->filter;
        KP_TRY(filter != NULL ? kp_row_filter_answer(filter, error) : KP_OK);
    }
    return KP_OK;
}

kp_status kp_work_verify(kp_work *work, kp_error *error) {
    KP_TRY(kp_work_open(work, error));
    const kp_budget budget = budget_for_each(work);
    for (size_t index = 0; index < work->tasks.count; index++) {
        KP_TRY(bind_task(work, &work->tasks.items[index], budget, error));
        KP_TRY(answer_subqueries(&work->tasks.items[index], error));
    }
    return KP_OK;
}

/* Runs tasks that share their reads, and frees what those took for the next ones. */
static kp_status take_turn(kp_work *work, size_t first, size_t count, kp_error *error) {
    kp_task *tasks = work->tasks.items + first;
    for (kp_task *task = tasks; task < tasks + count; task++) {
        if (answer_subqueries(task, error) != KP_OK) {
            KP_TRY(kp_task_abandon(task, error));
        }
    }
    KP_TRY(kp_scan_run(tasks, count, error));
    for (kp_task *task = tasks; task < tasks + count; task++) {
        kp_task_rest(task);
        for (size_t index = 0; index < kp_task_input_count(task); index++) {
            if (kp_task_input_at(task, index)->filter != NULL) {
                kp_row_filter_rest(kp_task_input_at(task, index)->filter);
            }
        }
    }
    return KP_OK;
}

static kp_status end_unbound(kp_work *work, kp_task *task, kp_error *error) {
    const kp_check *check = &task->result->check;
    const kp_work *target =
        kp_has_target(check) ? kp_work_on(work, check->others[0].container) : NULL;
    return target != NULL && target->lacks_table
               ? kp_task_miss_table(task, target->container, error)
               : kp_task_abandon(task, error);
}

kp_status kp_work_judge(kp_work *work, kp_error *error) {
    const kp_budget budget = budget_for_each(work);
    for (size_t index = 0; index < work->tasks.count; index++) {
        if (bind_task(work, &work->tasks.items[index], budget, error) != KP_OK) {
            KP_TRY(end_unbound(work, &work->tasks.items[index], error));
        }
    }
    for (size_t index = 0; index < work->tasks.count; index++) {
        kp_task *task = &work->tasks.items[index];
        if (task->pushed != NULL && kp_pushdown_run(task, error) != KP_OK) {
            KP_TRY(kp_task_abandon(task, error));
            task->result->is_unread = task->own.filter == NULL;
        }
    }
    const size_t most = most_at_once(work);
    for (size_t first = 0; first < work->tasks.count; first += most) {
        const size_t count = KP_MIN(work->tasks.count - first, most);
        KP_TRY(take_turn(work, first, count, error));
    }
    for (size_t index = 0; index < work->tasks.count; index++) {
        KP_TRY_ALLOC(kp_pushdown_mark_failures(&work->tasks.items[index]), error);
        if (kp_baselines_apply(&work->tasks.items[index], error) != KP_OK) {
            KP_TRY(kp_task_abandon(&work->tasks.items[index], error));
        }
        KP_TRY(kp_task_review(&work->tasks.items[index], error));
    }
    return kp_doubts_settle(work, error);
}

kp_status kp_work_decide(kp_work *work, kp_error *error) {
    const kp_status opened = kp_work_open(work, error);
    if (opened == KP_OK || opened == KP_ERROR_MEMORY) {
        return opened == KP_OK ? kp_work_judge(work, error) : opened;
    }
    for (size_t index = 0; index < work->tasks.count; index++) {
        kp_task *task = &work->tasks.items[index];
        KP_TRY(work->lacks_table ? kp_task_miss_table(task, work->container, error)
                                 : kp_task_abandon(task, error));
        task->result->is_unread = true;
    }
    return KP_OK;
}

kp_status kp_work_explain(kp_work *work, kp_error *error) {
    kp_task *tasks = work->tasks.items;
    const size_t count = work->tasks.count;
    bool any_judged = false;
    bool any_met_fault = false;
    for (size_t index = 0; index < count; index++) {
        any_judged |= !tasks[index].is_abandoned;
        any_met_fault |= tasks[index].met_fault;
    }
    if (any_judged) {
        KP_TRY(kp_report_note_failure(work->engine->report, kp_examples_fetch(tasks, count, error),
                                      error));
    }
    /* A passing fault must not leave fewer rows in place of all of them. */
    if (any_judged && !any_met_fault && work->engine->options.failed_rows != NULL) {
        KP_TRY(kp_report_note_failure(work->engine->report,
                                      kp_failed_rows_write(tasks, count, error), error));
    }
    return KP_OK;
}

void kp_work_free(kp_work *work) {
    for (size_t index = 0; index < work->tasks.count; index++) {
        kp_task_unbind(&work->tasks.items[index]);
    }
    for (size_t index = 0; index < work->filters.count; index++) {
        kp_row_filter_close(work->filters.items[index]);
    }
    if (work->tasks.count > 0 || work->filters.count > 0) {
        work->engine->constant_bytes = 0;
    }
    for (size_t index = 0; index < work->others.count; index++) {
        kp_work_free(work->others.items[index]);
    }
    free((void *)work->others.items);
    kp_source_close(work->source);
    kp_spill_free(work->spill);
    kp_doubts_free(&work->doubts);
    free((void *)work->filters.items);
    kp_text_index_free(&work->filter_places);
    free(work->tasks.items);
    free((void *)work->fields.items);
}

/* The reads go in rounds. A round picks one source, unites the columns and the rows of all tasks
 * that want that source next, reads them once, and gives each task its own rows of every batch.
 * Then each of those tasks advances: it is done, or says what it wants of a later round.
 *
 * Rounds follow each other on the caller's thread; only `consume` runs on the source's workers. No
 * task changes its `reading`, `chosen` or `is_done` during a read. */
#include "engine/scan.h"

typedef struct scan_round {
    kp_task *tasks;
    size_t task_count;
    kp_source *source;
    size_t reader_count;
    bool confirms; /* every reader has chosen its rows */
    kp_selections selections;
    const kp_row_set *rows; /* NULL for all */
    kp_row_set united;      /* when the tasks have chosen different rows */
} scan_round;

/* What the task reads in this round, or NULL. */
static kp_task_input *input_of(const scan_round *current, kp_task *task) {
    kp_task_input *input = task->is_done ? NULL : kp_task_input_at(task, task->reading);
    return input != NULL && input->source == current->source ? input : NULL;
}

static kp_status take_parts(void *context, size_t worker, const kp_batch *parts,
                            const kp_mask *rows, kp_error *error) {
    kp_task *task = context;
    return task->steps->consume(task, worker, parts, rows, error);
}

static kp_status consume(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    const scan_round *current = context;
    for (kp_task *task = current->tasks; task < current->tasks + current->task_count; task++) {
        kp_task_input *input = input_of(current, task);
        if (input == NULL) {
            continue;
        }
        kp_mask rows;
        if (task->chosen != NULL && task->chosen != current->rows) {
            kp_row_set_mask(task->chosen, batch, &rows);
        } else {
            kp_mask_fill(&rows, batch->count);
        }
        KP_TRY(kp_task_input_feed(input, worker, batch, &rows, take_parts, task, error));
    }
    return KP_OK;
}

/* The rows that a table has sent for its keys are no part of a read of all its rows. */
static bool reads_alone(const kp_task *task) {
    return !task->is_done && task->reading > 0 && task->chosen != NULL &&
           task->others[task->reading - 1].lookup != NULL;
}

/* Picking out this many rows costs a source more than handing on all of them. */
static bool is_dense(const kp_row_set *rows, const kp_source *source) {
    return kp_row_set_count(rows) > kp_source_rows(source) / 2;
}

static bool plan_round(scan_round *current) {
    const kp_source *source = current->source;
    bool reads_all = false;
    for (kp_task *task = current->tasks; task < current->tasks + current->task_count; task++) {
        kp_task_input *input = input_of(current, task);
        if (input != NULL) {
            current->reader_count++;
            current->rows = task->chosen;
            reads_all |= task->chosen == NULL;
            /* Rows that a task has chosen have passed its filter already. */
            if (!kp_task_input_select(input, task->steps->form, task->chosen == NULL,
                                      &current->selections)) {
                return false;
            }
        }
    }
    if (reads_all) {
        current->rows = NULL;
    } else if (current->reader_count > 1) {
        if (!kp_row_set_init(&current->united, source->file_rows, source->file_count)) {
            return false;
        }
        for (size_t index = 0; index < current->task_count; index++) {
            if (input_of(current, &current->tasks[index]) != NULL) {
                kp_row_set_unite(&current->united, current->tasks[index].chosen);
            }
        }
        current->rows = &current->united;
    }
    if (current->rows != NULL && !reads_alone(current->tasks) && is_dense(current->rows, source)) {
        current->rows = NULL;
    }
    current->confirms = !reads_all;
    return true;
}

static kp_status read_round(scan_round *current, kp_error *error) {
    KP_TRY_ALLOC(plan_round(current), error);
    const kp_read read = {current->selections.items, current->selections.count, current->rows,
                          consume, current};
    return kp_progress_read(&current->tasks->engine->progress,
                            current->confirms ? "Confirming duplicates in" : "Reading",
                            current->source, &read, error);
}

static kp_status advance(kp_task *task, kp_error *error) {
    kp_task_take_untidy(task);
    if (kp_task_input_outcome(kp_task_input_at(task, task->reading), error) != KP_OK ||
        task->steps->advance(task, error) != KP_OK) {
        return kp_task_abandon(task, error);
    }
    return task->is_done ? kp_task_conclude(task, error) : KP_OK;
}

/* Its `source` is NULL when all are done. Other inputs go first, so that the tasks that wait for
 * them can share the read of their own container with the rest. */
static scan_round next_round(kp_task *tasks, size_t count) {
    scan_round next = {.tasks = tasks, .task_count = count};
    for (kp_task *task = tasks; task < tasks + count; task++) {
        if (reads_alone(task)) {
            return (scan_round){task, 1, .source = kp_task_input_at(task, task->reading)->source};
        }
        if (!task->is_done && (next.source == NULL || next.source == task->own.source)) {
            next.source = kp_task_input_at(task, task->reading)->source;
        }
    }
    return next;
}

kp_status kp_scan_run(kp_task *tasks, size_t count, kp_error *error) {
    for (kp_task *task = tasks; task < tasks + count; task++) {
        if (!task->is_done && kp_task_start(task, error) != KP_OK) {
            KP_TRY(kp_task_abandon(task, error));
        }
    }
    for (scan_round current; (current = next_round(tasks, count)).source != NULL;) {
        const kp_status status = read_round(&current, error);
        kp_selections_free(&current.selections);
        kp_row_set_free(&current.united);
        for (kp_task *task = current.tasks; task < current.tasks + current.task_count; task++) {
            if (input_of(&current, task) == NULL) {
                continue;
            }
            if (status == KP_OK) {
                KP_TRY(advance(task, error));
            } else if (status == KP_ERROR_DATA && current.reader_count > 1) {
                /* The fault may lie in a column that this task doesn't read. */
                KP_TRY(kp_scan_run(task, 1, error));
            } else {
                KP_TRY(kp_task_abandon(task, error));
                task->result->is_unread = current.source == task->own.source;
            }
        }
    }
    return KP_OK;
}

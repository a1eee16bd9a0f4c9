/* Call order, for each task: choose -> run -> mark_failures.
 *
 * Running takes two queries. The rule's own gives the counts. If rows fail, a second fetches those
 * that are wanted into the source's row cache, where they get ids like the rows of any file. So
 * examples, baselines and failed rows need not know where the counting was done.
 *
 * SQL is sent only if it means exactly what the local engine would compute; whatever keeps it from
 * that is an obstacle, and the table is then streamed. All is on the caller's thread. */
#include "engine/pushdown.h"

#include "engine/pushdown_sql.h"
#include "sql/row_cache.h"
#include "value/parse.h"

static kp_status verify_columns(const kp_task *task, kp_error *error) {
    kp_source *source = task->own.source;
    const kp_dialect_methods *dialect = source->remote->dialect;
    const kp_expr_input *input =
        task->own.filter != NULL ? kp_row_filter_input(task->own.filter) : NULL;
    for (size_t index = 0; index < task->own.shape.part_count; index++) {
        KP_TRY(kp_is_computed(&task->own, index)
                   ? KP_OK
                   : dialect->verify_column(source, kp_remote_column_of(task->own.fields[index]),
                                            error));
    }
    for (size_t slot = 0; input != NULL && slot < input->columns.count; slot++) {
        KP_TRY(
            dialect->verify_column(source, kp_remote_column_of(input->columns.items[slot]), error));
    }
    return KP_OK;
}

kp_status kp_pushdown_choose(kp_task *task, kp_error *error) {
    const kp_remote *remote = task->own.source->remote;
    if (remote == NULL || remote->dialect->add_key == NULL) {
        return KP_OK;
    }
    KP_TRY(remote->dialect->verify_column != NULL ? verify_columns(task, error) : KP_OK);
    kp_obstacle obstacle = NULL;
    KP_TRY(kp_pushdown_plan(task, &obstacle, error));
    const char *check = task->result->check.name;
    if (obstacle != NULL && remote->dialect->stream == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s: %s would not keep its exact meaning in %s; do without it, or run this "
                       "check on the local engine",
                       check, obstacle, remote->dialect->name);
    }
    KP_TRY_ALLOC(obstacle == NULL ||
                     kp_result_warn(task->result, task->engine->report,
                                    "%s: the columns that it needs were streamed from %s to the "
                                    "local engine, since %s would not keep its exact meaning in %s",
                                    check, remote->label, obstacle, remote->dialect->name),
                 error);
    return KP_OK;
}

static kp_status read_pair(const kp_task *task, const kp_text *cells, uint64_t numbers[2],
                           kp_error *error) {
    for (size_t index = 0; index < 2; index++) {
        kp_int128 number = 0;
        if (cells[index].data == NULL || !kp_parse(&KP_TYPE(BIGINT), cells[index], &number)) {
            return KP_FAIL(error, KP_ERROR_SYSTEM, "%s gave no count; try again",
                           task->own.source->remote->dialect->name);
        }
        numbers[index] = (uint64_t)number;
    }
    return KP_OK;
}

static kp_status take_counts(void *context, const kp_text *cells, kp_error *error) {
    kp_task *task = context;
    uint64_t pair[2];
    KP_TRY(read_pair(task, cells, pair, error));
    task->steps->sql->take_counts(task->result, pair[0], pair[1]);
    return KP_OK;
}

static bool add_to_group(kp_task *task, uint64_t ranking, uint64_t size, kp_row_id row) {
    kp_found_groups *groups = &task->counted;
    const size_t most_rows = KP_MIN(KP_MAX(task->engine->options.example_rows, 1), size);
    if (ranking > groups->limit) {
        return true;
    }
    if (ranking > groups->largest.count) {
        const kp_found_group group = {
            .count = size, .first_row = row, .rows = KP_NEW(&groups->arena, kp_row_id, most_rows)};
        if (group.rows == NULL || !KP_PUSH(groups->largest, group)) {
            return false;
        }
    }
    kp_found_group *group = &groups->largest.items[groups->largest.count - 1];
    if (group->row_count < KP_MIN(most_rows, group->count)) {
        ((kp_row_id *)group->rows)[group->row_count++] = row;
    }
    return true;
}

static kp_status take_row(void *context, const kp_text *cells, kp_error *error) {
    kp_task *task = context;
    uint64_t group[2];
    kp_row_id row = 0;
    KP_TRY(read_pair(task, cells, group, error));
    KP_TRY(kp_row_cache_add(task->own.source, cells + 2, &row, error));
    if (task->pushed->row_count++ == 0) {
        task->pushed->first_row = row;
    }
    KP_TRY_ALLOC(group[0] > 0 ? add_to_group(task, group[0], group[1], row)
                              : kp_first_rows_add(&task->failing, row),
                 error);
    return KP_OK;
}

/* Frees the SQL. */
static kp_status ask(kp_task *task, const char *step, kp_buffer *sql, kp_cells_fn take,
                     kp_error *error) {
    kp_source *source = task->own.source;
    const char *text = kp_arena_take(&source->arena, sql);
    KP_TRY_ALLOC(text, error);
    KP_TRY(kp_progress_begin(&task->engine->progress, step, source->container->name, error));
    return source->remote->dialect->query(source, text, take, task, error);
}

static bool fetches_all_failures(const kp_task *task) {
    return task->baseline != NULL || (task->engine->options.failed_rows != NULL &&
                                      task->own.source->remote->dialect->write_failed_rows == NULL);
}

static kp_status fetch_rows(kp_task *task, kp_error *error) {
    const kp_run_options *options = &task->engine->options;
    const bool wants_all = fetches_all_failures(task);
    if (task->result->anomalous_records == 0 || (!wants_all && options->example_groups == 0)) {
        return KP_OK;
    }
    task->counted.limit = options->example_groups;
    task->failing.limit = options->example_rows;
    kp_buffer sql = {0};
    kp_pushdown_add_rows(task, wants_all ? KP_UNLIMITED : options->example_groups,
                         wants_all ? KP_UNLIMITED : KP_MAX(options->example_rows, 1), &sql);
    KP_TRY(ask(task, "Fetching rows from", &sql, take_row, error));
    kp_first_rows_settle(&task->failing);
    return task->pushed->row_count > 0 ? KP_OK
                                       : KP_FAIL_CHANGED(error, task->own.source->remote->label);
}

typedef struct keying {
    kp_task *task;
    kp_keys keys;
    size_t next_group;
} keying;

static kp_status take_keys(void *context, size_t worker, const kp_batch *batch, const kp_mask *rows,
                           kp_error *error) {
    (void)worker;
    keying *job = context;
    kp_found_groups *groups = &job->task->counted;
    KP_TRY_ALLOC(kp_keys_load(&job->keys, &job->task->own.shape, batch, rows), error);
    KP_EACH_KEPT (row, &job->keys) {
        kp_text key = kp_keys_encode(&job->keys, row);
        key.data = key.data != NULL ? kp_arena_text(&groups->arena, key) : NULL;
        KP_TRY_ALLOC(key.data, error);
        groups->largest.items[job->next_group++].key = key;
    }
    return KP_OK;
}

/* Gives each group the key by which a workflow orders it, from its first row. */
static kp_status encode_keys(kp_task *task, kp_error *error) {
    kp_source *source = task->own.source;
    keying *job = KP_NEW(&source->arena, keying, 1);
    KP_TRY_ALLOC(job, error);
    job->task = task;
    kp_row_set rows;
    kp_status status = kp_row_set_init(&rows, source->file_rows, source->file_count)
                           ? KP_OK
                           : KP_FAIL_MEMORY(error);
    if (status == KP_OK) {
        for (size_t index = 0; index < task->counted.largest.count; index++) {
            kp_row_set_add(&rows, task->counted.largest.items[index].first_row);
        }
        const kp_parts_read read = {"Ordering the groups of", KP_FORM_KEY, &rows, .take = take_keys,
                                    .context = job};
        status = kp_task_input_read(&task->own, &task->engine->progress, read, error);
    }
    kp_keys_free(&job->keys);
    kp_row_set_free(&rows);
    return status;
}

kp_status kp_pushdown_run(kp_task *task, kp_error *error) {
    kp_result *result = task->result;
    kp_buffer sql = {0};
    task->steps->sql->add_counts(task, &sql);
    KP_TRY(ask(task, "Counting in", &sql, take_counts, error));
    KP_TRY(fetch_rows(task, error));
    if (kp_rule_of(result)->has_groups && task->pushed->fails == NULL) {
        task->counted.total_groups = result->duplicate_groups;
        task->counted.total_rows = result->anomalous_records;
        task->groups = &task->counted;
    }
    if (task->own.shape.is_ordered && task->counted.largest.count > 0) {
        KP_TRY(encode_keys(task, error));
    }
    task->is_done = true;
    return kp_result_judge(result, task->engine->report, error);
}

bool kp_pushdown_mark_failures(kp_task *task) {
    const kp_source *source = task->own.source;
    if (task->pushed == NULL || task->is_abandoned || !fetches_all_failures(task)) {
        return true;
    }
    if (!kp_row_set_init(&task->suspects, source->file_rows, source->file_count)) {
        return false;
    }
    for (uint64_t row = 0; row < task->pushed->row_count; row++) {
        kp_row_set_add(&task->suspects, task->pushed->first_row + row);
    }
    return true;
}

kp_status kp_pushdown_write_failed_rows(const kp_task *tasks, size_t count, const char *path,
                                        kp_error *error) {
    kp_source *source = tasks->own.source;
    kp_failing_sql *checks = KP_NEW(&source->arena, kp_failing_sql, count);
    KP_TRY_ALLOC(checks, error);
    size_t failed = 0;
    for (const kp_task *task = tasks; task < tasks + count; task++) {
        if (task->pushed != NULL && !task->is_abandoned && task->result->anomalous_records > 0) {
            kp_buffer sql = {0};
            kp_pushdown_add_failing(task, KP_UNLIMITED, &sql);
            const char *from = kp_arena_take(&source->arena, &sql);
            KP_TRY_ALLOC(from, error);
            checks[failed++] = (kp_failing_sql){
                task->result->check.name, task->pushed->fails == NULL ? "g.ranking" : "NULL", from};
        }
    }
    return source->remote->dialect->write_failed_rows(source, checks, failed, path, error);
}

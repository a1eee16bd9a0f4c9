/* Call order, for each task: choose -> run -> mark_failures.
 *
 * The rule's own query gives the counts. If rows fail, one more for each table fetches those that
 * are wanted into its source's row cache, where they get ids like the rows of any file. So
 * examples, baselines and failed rows need not know where the counting was done. All queries go
 * through the own source, and so see its snapshot. All is on the caller's thread. */
#include "engine/pushdown.h"

#include "engine/pushdown_places.h"
#include "engine/pushdown_sql.h"
#include "engine/whole_numbers.h"
#include "sql/row_cache.h"
#include "value/parse.h"

static kp_status read_counts(const kp_task *task, const kp_text *cells, uint64_t *numbers,
                             size_t count, kp_error *error) {
    for (size_t index = 0; index < count; index++) {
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
    KP_TRY(read_counts(task, cells, pair, KP_COUNT(pair), error));
    task->steps->sql->take_counts(task->result, pair[0], pair[1]);
    return KP_OK;
}

static kp_status take_tallies(void *context, const kp_text *cells, kp_error *error) {
    enum { SIZE, KEYS, RECORDS, FAILED, CLASHING, COUNT };
    kp_task *task = context;
    kp_result *result = task->result;
    uint64_t sums[COUNT];
    KP_TRY(read_counts(task, cells, sums, COUNT, error));
    result->records += sums[RECORDS];
    result->anomalous_records += sums[FAILED];
    result->clashing_records += sums[CLASHING];
    if (sums[SIZE] > 0) {
        result->duplicate_groups += sums[KEYS];
        result->groups_by_size[kp_size_class(sums[SIZE])] += sums[KEYS];
    }
    return KP_OK;
}

/* Frees the SQL. */
static kp_status ask(kp_task *task, const char *step, kp_buffer *sql, kp_cells_fn take,
                     void *context, kp_error *error) {
    kp_source *source = task->own.source;
    const char *text = kp_arena_take(&source->arena, sql);
    KP_TRY_ALLOC(text, error);
    KP_TRY(kp_progress_begin(&task->engine->progress, step, source->container->name, error));
    return source->remote->dialect->query(source, text, take, context, error);
}

/* Keys that are never NULL can be sought in another table's index. */
static kp_status seek_nulls(const kp_task *task, kp_error *error) {
    kp_pushed *plan = task->pushed;
    if (kp_task_input_count(task) == 1 || plan->source->remote->dialect->add_lookup == NULL) {
        return KP_OK;
    }
    kp_text found = {0};
    if (task->own.shape.nulls != KP_NULLS_SKIP_ANY) {
        kp_buffer sql = {0};
        kp_buffer_printf(&sql, "SELECT 1 FROM %s WHERE %s AND ", plan->from, plan->kept);
        kp_pushdown_add_each(plan, task->own.shape.part_count, "IS NULL", " OR ", &sql);
        kp_buffer_add(&sql, " LIMIT 1");
        KP_TRY(
            kp_remote_ask(plan->source, kp_arena_take(&plan->source->arena, &sql), &found, error));
    }
    plan->has_no_nulls = found.data == NULL;
    return KP_OK;
}

static kp_status count_rows(kp_task *task, kp_error *error) {
    const kp_rule_sql *rule = task->steps->sql;
    KP_TRY(rule->verify != NULL ? rule->verify(task, task->own.source, task->pushed,
                                               kp_task_input_count(task), error)
                                : KP_OK);
    KP_TRY(seek_nulls(task, error));
    kp_buffer sql = {0};
    if (rule->add_tallies == NULL) {
        rule->add_counts(task, &sql);
        return ask(task, "Counting in", &sql, take_counts, task, error);
    }
    kp_buffer_add(&sql, "SELECT n, count(*), sum(records), sum(failed), sum(clashing) FROM (");
    rule->add_tallies(task, &sql);
    kp_buffer_add(&sql, ") AS tallies GROUP BY n");
    return ask(task, "Counting in", &sql, take_tallies, task, error);
}

static bool fetches_all_failures(const kp_task *task) {
    return task->baseline != NULL || (task->engine->options.failed_rows != NULL &&
                                      task->own.source->remote->dialect->write_failed_rows == NULL);
}

typedef struct shown_group {
    kp_found_group found;
    kp_first_rows own;
    kp_first_rows others;
} shown_group;

typedef struct fetching {
    kp_task *task;
    const kp_pushed *plan;
    size_t first_file;             /* of history, among those of all the others */
    KP_VECTOR(shown_group) groups; /* by their ranking */
} fetching;

enum { RANKING, GROUP_SIZE, OWN_ROWS, HEAD_CELLS };

static bool add_to_group(fetching *job, const uint64_t head[HEAD_CELLS], kp_row_id row) {
    const kp_run_options *options = &job->task->engine->options;
    const bool is_own = job->plan == job->task->pushed;
    if (is_own && head[RANKING] > job->groups.count && head[RANKING] <= options->example_groups) {
        const kp_first_rows none = {.limit = KP_MAX(options->example_rows, 1)};
        const kp_found_group found = {head[GROUP_SIZE], row,
                                      .other_count = head[GROUP_SIZE] - head[OWN_ROWS]};
        if (!KP_PUSH(job->groups, (shown_group){found, none, none})) {
            return false;
        }
    }
    if (head[RANKING] > job->groups.count) {
        return true;
    }
    shown_group *group = &job->groups.items[head[RANKING] - 1];
    return kp_first_rows_add(is_own ? &group->own : &group->others,
                             row + kp_row_id_of(job->first_file, 0));
}

static kp_status take_row(void *context, const kp_text *cells, kp_error *error) {
    fetching *job = context;
    kp_task *task = job->task;
    uint64_t head[HEAD_CELLS];
    kp_row_id row = 0;
    KP_TRY(read_counts(task, cells, head, HEAD_CELLS, error));
    KP_TRY(kp_row_cache_add(job->plan->source, cells + HEAD_CELLS, &row, error));
    if (job->plan == task->pushed && task->pushed->row_count++ == 0) {
        task->pushed->first_row = row;
    }
    KP_TRY_ALLOC(head[RANKING] > 0 ? add_to_group(job, head, row)
                                   : kp_first_rows_add(&task->failing, row),
                 error);
    return KP_OK;
}

static kp_status fetch_from(fetching *job, size_t place, bool wants_all, kp_error *error) {
    const kp_run_options *options = &job->task->engine->options;
    job->plan = kp_pushed_at(job->task, place);
    kp_buffer sql = {0};
    kp_pushdown_add_rows(job->task, job->plan, wants_all ? KP_UNLIMITED : options->example_groups,
                         wants_all ? KP_UNLIMITED : KP_MAX(options->example_rows, 1), &sql);
    return ask(job->task, "Fetching rows from", &sql, take_row, job, error);
}

static kp_status fetch_sides(fetching *job, kp_error *error) {
    kp_task *task = job->task;
    KP_TRY(fetch_from(job, 0, fetches_all_failures(task), error));
    if (task->pushed->row_count == 0) {
        return KP_FAIL_CHANGED(error, task->own.source->remote->label);
    }
    bool shows_history = false;
    for (size_t index = 0; index < job->groups.count; index++) {
        shows_history |= job->groups.items[index].found.other_count > 0;
    }
    for (size_t place = 1; shows_history && place < kp_task_input_count(task); place++) {
        KP_TRY(fetch_from(job, place, false, error));
        job->first_file += job->plan->source->file_count;
    }
    kp_first_rows_settle(&task->failing);
    for (size_t index = 0; index < job->groups.count; index++) {
        shown_group *group = &job->groups.items[index];
        kp_first_rows_settle(&group->own);
        kp_first_rows_settle(&group->others);
        KP_TRY_ALLOC(
            kp_found_groups_keep_sides(&task->counted, group->found, &group->own, &group->others),
            error);
    }
    return KP_OK;
}

static kp_status fetch_rows(kp_task *task, kp_error *error) {
    const kp_run_options *options = &task->engine->options;
    if (task->result->anomalous_records == 0 ||
        (!fetches_all_failures(task) && options->example_groups == 0)) {
        return KP_OK;
    }
    task->counted.limit = options->example_groups;
    task->failing.limit = options->example_rows;
    fetching job = {.task = task};
    const kp_status status = fetch_sides(&job, error);
    for (size_t index = 0; index < job.groups.count; index++) {
        free(job.groups.items[index].own.rows.items);
        free(job.groups.items[index].others.rows.items);
    }
    free(job.groups.items);
    return status;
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

static kp_status doubt_points(const kp_task_input *input, const kp_pushed *plan, kp_error *error) {
    kp_source *source = input->source;
    for (size_t part = 0; input->may_be_whole != NULL && part < input->part_count; part++) {
        const char *place = NULL;
        if (input->may_be_whole[part]) {
            kp_buffer condition = {0};
            source->remote->dialect->add_is_pointed(plan->parts[part].column->sql, &condition);
            KP_TRY(kp_pushdown_locate(source, plan, &condition, &place, error));
        }
        KP_TRY(place != NULL ? kp_doubt_pointed_at(source, input->fields[part], place, error)
                             : KP_OK);
    }
    return KP_OK;
}

kp_status kp_pushdown_run(kp_task *task, kp_error *error) {
    kp_result *result = task->result;
    KP_TRY(count_rows(task, error));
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
    KP_TRY(kp_result_judge(result, task->engine->report, error));
    for (size_t place = 0;
         result->verdict != KP_VERDICT_FAILED && place < kp_task_input_count(task); place++) {
        KP_TRY(doubt_points(kp_task_input_at(task, place), kp_pushed_at(task, place), error));
    }
    return KP_OK;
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
            kp_pushdown_add_failing(task, task->pushed, KP_UNLIMITED, &sql);
            const char *from = kp_arena_take(&source->arena, &sql);
            KP_TRY_ALLOC(from, error);
            checks[failed++] = (kp_failing_sql){
                task->result->check.name, task->pushed->fails == NULL ? "g.ranking" : "NULL", from};
        }
    }
    return source->remote->dialect->write_failed_rows(source, checks, failed, path, error);
}

/* Tasks find only the ids of rows. Once all are judged, this unites the ids that the report shows,
 * reads those rows with every column, and builds each result's groups and rows from them.
 *
 * No verdict depends on it. If the read fails on the data or on memory, it is tried again with the
 * columns in parts (examples_in_parts.h). What a result points to is in the report's arena, since
 * the report outlives the source. */
#include "engine/examples.h"

#include "engine/examples_in_parts.h"
#include "engine/history_examples.h"
#include "engine/shown_keys.h"
#include "sql/remote.h"

typedef struct fetch {
    kp_fetch rows; /* of the source's columns, then members of them */
    kp_source *source;
    kp_arena *arena; /* the report's */
    const char **columns;
    size_t column_count; /* the first selections */
    const char **unread; /* the table's other columns */
    size_t unread_count;
    const bool *is_lacking; /* the columns that the history in the group at hand lacks; or NULL */
} fetch;

static size_t groups_shown(const kp_task *task) {
    return task->groups == NULL
               ? 0
               : KP_MIN(task->groups->largest.count, task->engine->options.example_groups);
}

static size_t rows_shown(const kp_task *task, size_t found) {
    const kp_run_options *options = &task->engine->options;
    return options->example_groups == 0 ? 0 : KP_MIN(found, options->example_rows);
}

static void add_rows(kp_row_set *set, const kp_row_id *rows, size_t count) {
    for (size_t index = 0; index < count; index++) {
        kp_row_set_add(set, rows[index]);
    }
}

bool kp_found_rows(const kp_task *tasks, size_t count, kp_row_set *rows) {
    if (!kp_row_set_init(rows, tasks->own.source->file_rows, tasks->own.source->file_count)) {
        return false;
    }
    for (const kp_task *task = tasks; task < tasks + count; task++) {
        const size_t failing = task->failing.rows.count;
        add_rows(rows, task->failing.rows.items, rows_shown(task, failing));
        for (size_t index = 0; index < groups_shown(task); index++) {
            const kp_found_group *group = &task->groups->largest.items[index];
            kp_row_set_add(rows, group->first_row);
            if (rows_shown(task, group->row_count) > 0) {
                add_rows(rows, group->rows + group->other_row_count,
                         rows_shown(task, group->row_count) - group->other_row_count);
            }
        }
    }
    return true;
}

static bool select_field(fetch *job, const kp_field *field) {
    return kp_fetch_select(&job->rows, field, KP_FORM_DISPLAY);
}

static bool plan(fetch *job, const kp_task *tasks, size_t count, bool in_parts) {
    const kp_source *source = job->source;
    bool planned = true;
    for (size_t index = 0; planned && !in_parts && index < source->column_count; index++) {
        planned = select_field(job, source->columns[index]);
    }
    for (const kp_task *task = tasks; task < tasks + count; task++) {
        planned = planned && (task->is_abandoned || kp_shown_keys_select(task, &job->rows)) &&
                  select_field(job, task->message_field);
    }
    job->column_count = source->column_count;
    return planned && kp_fetch_select_places(&job->rows);
}

/* The report outlives the source, so it gets its own copy of the names. */
static bool add_name(const fetch *job, const char *name, const char **names, size_t *count) {
    names[*count] = kp_arena_string(job->arena, name);
    return names[(*count)++] != NULL;
}

static bool name_columns(fetch *job) {
    const kp_source *source = job->source;
    const size_t withheld = source->remote != NULL ? source->remote->withheld.count : 0;
    job->columns = KP_NEW(job->arena, const char *, job->column_count);
    job->unread =
        KP_NEW(job->arena, const char *, source->column_count - job->column_count + withheld);
    bool named = job->columns != NULL && job->unread != NULL;
    for (size_t index = 0, read = 0; named && index < source->column_count; index++) {
        const kp_field *field = source->columns[index];
        named = read < job->column_count && job->rows.selections.items[read].field == field
                    ? add_name(job, field->name, job->columns, &read)
                    : add_name(job, field->name, job->unread, &job->unread_count);
    }
    for (size_t index = 0; named && index < withheld; index++) {
        named =
            add_name(job, source->remote->withheld.items[index], job->unread, &job->unread_count);
    }
    return named;
}

static bool names_row(const kp_source *source, const kp_field *field) {
    return field == source->identity.id ||
           (source->remote != NULL && source->remote->locators.count == 1 &&
            field == source->remote->locators.items[0]);
}

static bool differ(const kp_group *group, size_t column) {
    for (size_t index = 1; index < group->row_count; index++) {
        if (!kp_text_equal(group->rows[index].cells[column], group->rows->cells[column])) {
            return true;
        }
    }
    return false;
}

static bool is_lacking(const fetch *job, size_t column) {
    return job->is_lacking != NULL && job->is_lacking[column];
}

/* History lacks it, or the rows only look alike in it. */
static bool is_uncompared(const fetch *job, const kp_group *group, size_t column) {
    return is_lacking(job, column) ||
           (job->rows.selections.items[column].field->refusal != NULL &&
            group->rows->cells[column].data != NULL && !differ(group, column));
}

/* Groups share the list of unread columns, unless they have more to add. */
static bool find_uncompared(const fetch *job, kp_group *group) {
    size_t count = 0;
    for (size_t column = 0; column < job->column_count; column++) {
        count += is_uncompared(job, group, column);
    }
    group->uncompared = job->unread;
    group->uncompared_count = count + job->unread_count;
    if (count == 0) {
        return true;
    }
    const char **names = KP_NEW(job->arena, const char *, group->uncompared_count);
    if (names == NULL) {
        return false;
    }
    group->uncompared = names;
    for (size_t column = 0; column < job->column_count; column++) {
        if (is_uncompared(job, group, column)) {
            *names++ = job->columns[column];
        }
    }
    memcpy((void *)names, (const void *)job->unread, job->unread_count * sizeof *names);
    return true;
}

static bool compare_rows(const fetch *job, kp_group *group) {
    size_t *differing = KP_NEW(job->arena, size_t, job->column_count);
    group->differing = differing;
    for (size_t column = 0; differing != NULL && column < job->column_count; column++) {
        if (is_lacking(job, column) || !differ(group, column)) {
            continue;
        }
        if (!group->ids_differ &&
            names_row(job->source, job->rows.selections.items[column].field)) {
            group->ids_differ = true;
            group->id_column = column;
        } else {
            differing[group->differing_count++] = column;
        }
    }
    return differing != NULL && find_uncompared(job, group);
}

/* The rows of history, which come first, are left to be filled in. */
static bool show_group(fetch *job, const kp_shown_keys *keys, const kp_found_group *found,
                       kp_group *group, kp_history_rows *history) {
    const size_t row_count = rows_shown(keys->task, found->row_count);
    kp_row *rows = KP_NEW(job->arena, kp_row, row_count);
    *group = (kp_group){.key = kp_shown_key(keys, kp_shown_parts(keys, found->first_row)),
                        .count = found->count,
                        .history_count = found->other_count,
                        .rows = rows,
                        .row_count = row_count};
    *history = (kp_history_rows){found->rows, rows, KP_MIN(found->other_row_count, row_count)};
    bool shown = group->key != NULL && rows != NULL;
    for (size_t index = history->count; shown && index < row_count; index++) {
        shown = kp_fetch_show(&job->rows, found->rows[index], &rows[index]);
    }
    return shown;
}

static bool show_failing_row(fetch *job, const kp_shown_keys *keys, kp_row_id id, kp_row *row) {
    const kp_task *task = keys->task;
    const kp_text *parts = kp_fetch_show(&job->rows, id, row) ? kp_shown_parts(keys, id) : NULL;
    row->key = kp_shown_key(keys, parts);
    if (row->key == NULL || task->steps->row_message == NULL) {
        return row->key != NULL;
    }
    const kp_text own = kp_fetch_cell(&job->rows, row->cells, task->message_field, KP_FORM_DISPLAY);
    row->message =
        own.size > 0 ? own.data : task->steps->row_message(&task->own, parts, job->arena);
    return row->message != NULL;
}

static kp_status show_groups(fetch *job, const kp_shown_keys *keys, kp_group *groups,
                             kp_history_rows *history, kp_error *error) {
    const kp_task *task = keys->task;
    const size_t count = groups_shown(task);
    bool *lacking = KP_NEW(job->arena, bool, count > 0 ? job->column_count : 0);
    KP_TRY_ALLOC(groups && history && lacking, error);
    for (size_t index = 0; index < count; index++) {
        KP_TRY_ALLOC(show_group(job, keys, &task->groups->largest.items[index], &groups[index],
                                &history[index]),
                     error);
        groups[index].known_count = task->known_counts != NULL ? task->known_counts[index] : 0;
    }
    if (count > 0 && kp_has_history(&task->result->check)) {
        KP_TRY(kp_history_examples_fetch(
            task, history, count, (kp_strings){job->columns, job->column_count}, lacking, error));
    }
    for (size_t index = 0; index < count; index++) {
        job->is_lacking = history[index].count > 0 ? lacking : NULL;
        KP_TRY_ALLOC(groups[index].row_count < 2 || compare_rows(job, &groups[index]), error);
    }
    return KP_OK;
}

static kp_status show(fetch *job, kp_shown_keys *keys, kp_error *error) {
    const kp_task *task = keys->task;
    const size_t group_count = groups_shown(task);
    const size_t row_count = rows_shown(task, task->failing.rows.count);
    if (task->own.expressions != NULL && group_count + row_count > 0) {
        kp_row_set own;
        const kp_status status = kp_found_rows(task, 1, &own)
                                     ? kp_shown_keys_read(keys, &own, error)
                                     : KP_FAIL_MEMORY(error);
        kp_row_set_free(&own);
        KP_TRY(status);
    }
    kp_group *groups = KP_NEW(job->arena, kp_group, group_count);
    kp_history_rows *history = calloc(group_count + 1, sizeof *history);
    const kp_status status = show_groups(job, keys, groups, history, error);
    free(history);
    KP_TRY(status);
    kp_row *rows = KP_NEW(job->arena, kp_row, row_count);
    KP_TRY_ALLOC(rows, error);
    for (size_t index = 0; index < row_count; index++) {
        KP_TRY_ALLOC(show_failing_row(job, keys, task->failing.rows.items[index], &rows[index]),
                     error);
    }
    kp_result *result = task->result;
    result->columns = job->columns;
    result->column_count = job->column_count;
    result->groups = groups;
    result->group_count = group_count;
    result->failing_rows = rows;
    result->failing_row_count = row_count;
    return KP_OK;
}

static kp_status fetch_and_show(fetch *job, kp_task *tasks, size_t count, const kp_row_set *rows,
                                bool in_parts, kp_error *error) {
    KP_TRY(kp_source_find_columns(job->source, rows, error));
    KP_TRY_ALLOC(plan(job, tasks, count, in_parts), error);
    KP_TRY(kp_fetch_read(&job->rows, rows, error));
    KP_TRY(in_parts ? kp_examples_add_columns(&job->rows, rows, &job->column_count, error) : KP_OK);
    KP_TRY_ALLOC(name_columns(job), error);
    for (size_t index = 0; index < count; index++) {
        kp_shown_keys keys = {&tasks[index], .rows = &job->rows};
        const kp_status status = show(job, &keys, error);
        kp_shown_keys_free(&keys);
        KP_TRY(status);
    }
    for (size_t index = 0; index < job->column_count; index++) {
        const kp_field *field = job->rows.selections.items[index].field;
        KP_TRY_ALLOC(field->refusal == NULL ||
                         kp_notes_add(job->source->setup.warnings,
                                      "examples can't show the field '%s' exactly, so rows that "
                                      "look alike in it may differ",
                                      field->name),
                     error);
    }
    return KP_OK;
}

static kp_status try_fetch(kp_task *tasks, size_t count, bool in_parts, kp_error *error) {
    fetch job = {.rows = {tasks->engine, tasks->own.source},
                 .source = tasks->own.source,
                 .arena = &tasks->engine->report->arena};
    kp_row_set rows;
    const kp_status status = kp_found_rows(tasks, count, &rows)
                                 ? fetch_and_show(&job, tasks, count, &rows, in_parts, error)
                                 : KP_FAIL_MEMORY(error);
    kp_row_set_free(&rows);
    kp_fetch_free(&job.rows);
    return status;
}

static kp_status fetch_examples(kp_task *tasks, size_t count, kp_error *error) {
    size_t wanted = 0;
    for (const kp_task *task = tasks; task < tasks + count; task++) {
        wanted += groups_shown(task) + rows_shown(task, task->failing.rows.count);
    }
    const kp_status status = wanted > 0 ? try_fetch(tasks, count, false, error) : KP_OK;
    return status == KP_ERROR_DATA || status == KP_ERROR_MEMORY
               ? try_fetch(tasks, count, true, error)
               : status;
}

kp_status kp_examples_fetch(kp_task *tasks, size_t count, kp_error *error) {
    kp_source *reader = kp_innermost(tasks->own.source);
    if (reader->was_misread && tasks->engine->options.keeps_misread_cells) {
        reader->misreads = true;
        const kp_status status = fetch_examples(tasks, count, error);
        reader->misreads = false;
        KP_TRY(status);
        for (kp_task *task = tasks; task < tasks + count; task++) {
            kp_result *copy = KP_NEW(&tasks->engine->report->arena, kp_result, 1);
            KP_TRY_ALLOC(copy, error);
            *copy = *task->result;
            task->result->misread = copy;
        }
    }
    return fetch_examples(tasks, count, error);
}

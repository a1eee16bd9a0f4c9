/* Tasks find only the ids of rows. Once all are judged, this unites the ids that the report shows,
 * reads those rows with every column, and builds each result's groups and rows from them.
 *
 * No verdict depends on it. If the read fails on the data or on memory, it is tried again with the
 * columns in parts (examples_in_parts.h). What a result points to is in the report's arena, since
 * the report outlives the source. */
#include "engine/examples.h"

#include "engine/examples_in_parts.h"
#include "sql/remote.h"

typedef struct fetch {
    kp_fetch rows; /* of the source's columns, then members of them */
    kp_source *source;
    kp_arena *arena; /* the report's */
    const char **files;
    const char **columns;
    size_t column_count; /* the first selections */
    const char **unread; /* the table's other columns */
    size_t unread_count;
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
            add_rows(rows, group->rows, rows_shown(task, group->row_count));
        }
    }
    return true;
}

static bool select_field(fetch *job, const kp_field *field) {
    return kp_fetch_select(&job->rows, field, KP_FORM_DISPLAY);
}

static kp_text cell_of(const fetch *job, const kp_row *row, const kp_field *field) {
    return kp_fetch_cell(&job->rows, row->cells, field, KP_FORM_DISPLAY);
}

/* The report outlives the source, so it gets its own copy of the names. */
static bool plan(fetch *job, const kp_task *tasks, size_t count, bool in_parts) {
    const kp_source *source = job->source;
    job->files = KP_NEW(job->arena, const char *, source->file_count);
    bool planned = job->files != NULL;
    for (size_t index = 0; planned && index < source->file_count; index++) {
        job->files[index] = kp_arena_string(job->arena, source->files[index]);
        planned = job->files[index] != NULL;
    }
    for (size_t index = 0; planned && !in_parts && index < source->column_count; index++) {
        planned = select_field(job, source->columns[index]);
    }
    for (const kp_task *task = tasks; task < tasks + count; task++) {
        for (size_t index = 0; !task->is_abandoned && index < task->own.shape.part_count; index++) {
            planned = planned && select_field(job, task->own.fields[index]);
        }
        planned = planned && select_field(job, task->message_field);
    }
    planned = planned && select_field(job, source->identity.id) &&
              select_field(job, source->identity.space);
    job->column_count = source->column_count;
    const kp_remote *remote = source->remote;
    if (remote != NULL) {
        planned = planned && select_field(job, remote->file) && select_field(job, remote->row);
        for (size_t index = 0; planned && index < remote->locators.count; index++) {
            planned = select_field(job, remote->locators.items[index]);
        }
    }
    return planned;
}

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

/* A remote row's id says nothing of where it is. */
static bool locate(const fetch *job, kp_row *row) {
    const kp_remote *remote = job->source->remote;
    const kp_text file = cell_of(job, row, remote->file);
    const kp_text number = cell_of(job, row, remote->row);
    row->file = file.data != NULL ? file.data : row->file;
    row->row = number.data != NULL ? strtoull(number.data, NULL, 10) : 0;
    kp_locator *locators = KP_NEW(job->arena, kp_locator, remote->locators.count);
    row->locators = locators;
    for (; locators != NULL && row->locator_count < remote->locators.count; row->locator_count++) {
        const kp_field *field = remote->locators.items[row->locator_count];
        locators[row->locator_count] =
            (kp_locator){kp_arena_string(job->arena, field->name), cell_of(job, row, field)};
        if (locators[row->locator_count].name == NULL) {
            return false;
        }
    }
    return locators != NULL;
}

static bool show_row(const fetch *job, kp_row_id id, kp_row *row) {
    const kp_fetched_row *found = kp_fetch_row(&job->rows, id);
    const kp_identity *identity = &job->source->identity;
    *row = (kp_row){.file = job->files[kp_row_file(id)],
                    .row = kp_row_in_file(id) + 1,
                    .line = found->line,
                    .cells = found->cells};
    if (job->source->remote != NULL && !locate(job, row)) {
        return false;
    }
    const kp_text name = cell_of(job, row, identity->id);
    if (name.data != NULL) {
        row->focus_node =
            kp_focus_node(identity, name, cell_of(job, row, identity->space), job->arena);
    }
    return name.data == NULL || row->focus_node != NULL;
}

static const kp_text *key_of(const fetch *job, const kp_task *task, const kp_row *row) {
    kp_text *key = KP_NEW(job->arena, kp_text, task->own.shape.part_count);
    for (size_t index = 0; key != NULL && index < task->own.shape.part_count; index++) {
        key[index] = cell_of(job, row, task->own.fields[index]);
    }
    return key;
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

static bool only_looks_alike(const fetch *job, const kp_group *group, size_t column) {
    return job->rows.selections.items[column].field->refusal != NULL &&
           group->rows->cells[column].data != NULL && !differ(group, column);
}

/* Groups share the list of unread columns, unless they have more to add. */
static bool find_uncompared(const fetch *job, kp_group *group) {
    size_t count = 0;
    for (size_t column = 0; column < job->column_count; column++) {
        count += only_looks_alike(job, group, column);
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
        if (only_looks_alike(job, group, column)) {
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
        if (!differ(group, column)) {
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

static bool show_group(const fetch *job, const kp_task *task, const kp_found_group *found,
                       kp_group *group) {
    const size_t row_count = rows_shown(task, found->row_count);
    kp_row first;
    if (!show_row(job, found->first_row, &first)) {
        return false;
    }
    kp_row *rows = KP_NEW(job->arena, kp_row, row_count);
    *group = (kp_group){.key = key_of(job, task, &first),
                        .count = found->count,
                        .rows = rows,
                        .row_count = row_count};
    if (group->key == NULL || rows == NULL) {
        return false;
    }
    for (size_t index = 0; index < row_count; index++) {
        if (!show_row(job, found->rows[index], &rows[index])) {
            return false;
        }
    }
    return row_count < 2 || compare_rows(job, group);
}

static bool show_failing_row(const fetch *job, const kp_task *task, kp_row_id id, kp_row *row) {
    row->key = show_row(job, id, row) ? key_of(job, task, row) : NULL;
    if (row->key == NULL || task->steps->row_message == NULL) {
        return row->key != NULL;
    }
    const kp_text own = cell_of(job, row, task->message_field);
    row->message = own.size > 0
                       ? own.data
                       : task->steps->row_message(&task->result->check, row->key, job->arena);
    return row->message != NULL;
}

static bool show(const fetch *job, const kp_task *task) {
    const size_t group_count = groups_shown(task);
    const size_t row_count = rows_shown(task, task->failing.rows.count);
    kp_group *groups = KP_NEW(job->arena, kp_group, group_count);
    kp_row *rows = KP_NEW(job->arena, kp_row, row_count);
    bool shown = groups != NULL && rows != NULL;
    for (size_t index = 0; shown && index < group_count; index++) {
        shown = show_group(job, task, &task->groups->largest.items[index], &groups[index]);
        groups[index].known_count = task->known_counts != NULL ? task->known_counts[index] : 0;
    }
    for (size_t index = 0; shown && index < row_count; index++) {
        shown = show_failing_row(job, task, task->failing.rows.items[index], &rows[index]);
    }
    if (shown) {
        kp_result *result = task->result;
        result->columns = job->columns;
        result->column_count = job->column_count;
        result->groups = groups;
        result->group_count = group_count;
        result->failing_rows = rows;
        result->failing_row_count = row_count;
    }
    return shown;
}

static kp_status fetch_and_show(fetch *job, kp_task *tasks, size_t count, const kp_row_set *rows,
                                bool in_parts, kp_error *error) {
    KP_TRY(kp_source_find_columns(job->source, rows, error));
    KP_TRY_ALLOC(plan(job, tasks, count, in_parts), error);
    KP_TRY(kp_fetch_read(&job->rows, rows, error));
    KP_TRY(in_parts ? kp_examples_add_columns(&job->rows, rows, &job->column_count, error) : KP_OK);
    KP_TRY_ALLOC(name_columns(job), error);
    for (size_t index = 0; index < count; index++) {
        KP_TRY_ALLOC(show(job, &tasks[index]), error);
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

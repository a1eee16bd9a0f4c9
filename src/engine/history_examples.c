#include "engine/history_examples.h"

#include "engine/fetch.h"
#include "source/names.h"

/* The work on one of the task's `others`. */
typedef struct showing {
    const kp_task_input *input;
    size_t first_file; /* among those of all of them */
    const kp_history_rows *groups;
    size_t group_count;
    kp_strings columns;
    const kp_field **fields; /* for each of those, or NULL */
    kp_row_set wanted;
} showing;

/* The id that the input's own source has for the row; KP_NO_ROW if it is another input's. */
static kp_row_id id_within(const showing *job, kp_row_id id) {
    return kp_row_file(id) - job->first_file < job->input->source->file_count
               ? id - kp_row_id_of(job->first_file, 0)
               : KP_NO_ROW;
}

static kp_status match_columns(showing *job, kp_arena *arena, kp_error *error) {
    kp_source *source = job->input->source;
    KP_TRY(kp_source_find_columns(source, &job->wanted, error));
    kp_name_index names = {0};
    bool is_indexed = (job->fields = KP_NEW(arena, const kp_field *, job->columns.count)) != NULL;
    for (size_t index = 0; is_indexed && index < source->column_count; index++) {
        is_indexed = kp_name_index_add(&names, kp_text_of(source->columns[index]->name));
    }
    for (size_t index = 0; is_indexed && index < job->columns.count; index++) {
        const kp_text name = kp_text_of(job->columns.items[index]);
        size_t place = kp_name_index_first(&names, name, KP_NAME_EXACT);
        place = place != KP_NO_NAME ? place : kp_name_index_first(&names, name, KP_NAME_ALIKE);
        job->fields[index] = place != KP_NO_NAME ? source->columns[place] : NULL;
    }
    kp_name_index_free(&names);
    return is_indexed ? KP_OK : KP_FAIL_MEMORY(error);
}

static bool show_row(const showing *job, kp_fetch *fetch, kp_row_id id, kp_row *row) {
    kp_text *cells = KP_NEW(&fetch->engine->report->arena, kp_text, job->columns.count);
    if (cells == NULL || !kp_fetch_show(fetch, id, row)) {
        return false;
    }
    for (size_t index = 0; index < job->columns.count; index++) {
        cells[index] = kp_fetch_cell(fetch, row->cells, job->fields[index], KP_FORM_DISPLAY);
    }
    row->cells = cells;
    row->is_history = true;
    return true;
}

static kp_status fetch_and_show(const showing *job, kp_fetch *fetch, kp_error *error) {
    bool is_selected =
        kp_fetch_select(fetch, kp_task_input_any_field(job->input), KP_FORM_DISPLAY) &&
        kp_fetch_select_places(fetch);
    for (size_t index = 0; is_selected && index < job->columns.count; index++) {
        is_selected = kp_fetch_select(fetch, job->fields[index], KP_FORM_DISPLAY);
    }
    KP_TRY_ALLOC(is_selected, error);
    KP_TRY(kp_fetch_read(fetch, &job->wanted, error));
    for (const kp_history_rows *group = job->groups; group < job->groups + job->group_count;
         group++) {
        for (size_t index = 0; index < group->count; index++) {
            const kp_row_id id = id_within(job, group->ids[index]);
            KP_TRY_ALLOC(id == KP_NO_ROW || show_row(job, fetch, id, &group->rows[index]), error);
        }
    }
    return KP_OK;
}

static kp_status try_fetch(const showing *job, kp_engine *engine, kp_error *error) {
    kp_fetch fetch = {engine, .source = job->input->source};
    const kp_status status = fetch_and_show(job, &fetch, error);
    kp_fetch_free(&fetch);
    return status;
}

/* A column that no check reads may be damaged, or too large. The rows' places are still shown. */
static kp_status show_input(showing *job, kp_engine *engine, bool *is_lacking, kp_error *error) {
    kp_source *source = job->input->source;
    KP_TRY_ALLOC(kp_row_set_init(&job->wanted, source->file_rows, source->file_count), error);
    bool has_rows = false;
    for (const kp_history_rows *group = job->groups; group < job->groups + job->group_count;
         group++) {
        for (size_t index = 0; index < group->count; index++) {
            if (id_within(job, group->ids[index]) != KP_NO_ROW) {
                kp_row_set_add(&job->wanted, id_within(job, group->ids[index]));
                has_rows = true;
            }
        }
    }
    if (!has_rows) {
        return KP_OK;
    }
    KP_TRY(match_columns(job, &source->arena, error));
    kp_status status = try_fetch(job, engine, error);
    if (status == KP_ERROR_DATA || status == KP_ERROR_MEMORY) {
        KP_TRY_ALLOC(kp_notes_add(source->setup.warnings, "examples leave out history's cells: %s",
                                  error->message),
                     error);
        memset((void *)job->fields, 0, job->columns.count * sizeof(const kp_field *));
        status = try_fetch(job, engine, error);
    }
    for (size_t index = 0; index < job->columns.count; index++) {
        is_lacking[index] |= job->fields[index] == NULL;
    }
    return status;
}

kp_status kp_history_examples_fetch(const kp_task *task, const kp_history_rows *groups,
                                    size_t group_count, kp_strings columns, bool *is_lacking,
                                    kp_error *error) {
    size_t first_file = 0;
    for (size_t index = 0; index + 1 < kp_task_input_count(task); index++) {
        showing job = {&task->others[index], first_file, groups, group_count, .columns = columns};
        const kp_status status = show_input(&job, task->engine, is_lacking, error);
        kp_row_set_free(&job.wanted);
        KP_TRY(status);
        first_file += job.input->source->file_count;
    }
    return KP_OK;
}

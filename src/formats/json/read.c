/* Each record is parsed once, and its values go straight to the columns of all selections. Declared
 * types are then applied column by column. Of several faults, the earliest row's is reported. */
#include "formats/json/read.h"

#include "formats/json/records.h"
#include "formats/json/types.h"
#include "formats/json/values.h"
#include "source/declared.h"
#include "source/files.h"

#include <stdatomic.h>

/* A short record may lack thousands of the columns, so a wide read has fewer rows in a batch. */
enum { MOST_CELLS = 1 << 15 };

typedef struct column_plan {
    const kp_json_path *path;
    size_t step;
    size_t outer_step; /* of the record's own member on the path */
    kp_form form;
    const kp_field *field;
    const kp_declared_type *declared; /* NULL unless the form has it applied */
    bool takes_content;               /* a string is just what it says */
    atomic_bool *is_in_file;          /* NULL unless a file that lacks it is a doubt */
} column_plan;

typedef struct reading {
    const kp_source *source;
    const kp_read *read;
    column_plan *plans;
} reading;

static bool is_inferred(const column_plan *plan) {
    return plan->form == KP_FORM_VALUE && plan->declared == NULL;
}

/* Leaves `text` without `data` for NULL. */
static kp_status to_text(const column_plan *plan, kp_json_lane *lane, kp_text *text,
                         kp_error *error) {
    const kp_container *container = lane->source->container;
    const kp_json_numbers numbers = kp_form_is_typed(plan->form) || lane->source->misreads
                                        ? KP_JSON_ROUNDED
                                        : KP_JSON_UNROUNDED;
    if (plan->form == KP_FORM_WRITTEN) {
        return kp_json_convert(text, KP_JSON_SPELLING, numbers, &lane->arena, &lane->scratch,
                               error);
    }
    if (plan->form == KP_FORM_PRESENCE && plan->declared == NULL &&
        container->null_value_count == 0) {
        text->data = kp_json_is_null(*text) ? NULL : text->data;
        return KP_OK;
    }
    /* A declared type sees every digit of a number. */
    if (plan->declared != NULL && !kp_json_opens(text->data[0])) {
        KP_TRY(kp_json_convert(text, KP_JSON_TEXT, KP_JSON_AS_THEY_ARE, &lane->arena,
                               &lane->scratch, error));
    } else {
        const bool is_key = plan->form == KP_FORM_KEY && plan->declared == NULL;
        KP_TRY(kp_json_convert(text, is_key ? KP_JSON_KEY : KP_JSON_TEXT, numbers, &lane->arena,
                               &lane->scratch, error));
    }
    if (container->null_value_count > 0 && kp_is_null_value(container, *text)) {
        *text = (kp_text){0};
    }
    return KP_OK;
}

static kp_status to_value(const column_plan *plan, kp_json_lane *lane, kp_text written,
                          kp_value *value, kp_error *error) {
    const kp_container *container = lane->source->container;
    *value = KP_NULL_VALUE;
    if (written.data != NULL && container->null_value_count > 0) {
        const kp_text content = kp_json_content(written, &lane->arena);
        KP_TRY_ALLOC(content.data, error);
        written = kp_is_null_value(container, content) ? (kp_text){0} : written;
    }
    return written.data != NULL
               ? kp_json_read_value(&plan->field->type, written, &lane->arena, value, error)
               : KP_OK;
}

/* A file has a member that it writes as null, and all that would be within one. */
static void note_presence(const column_plan *plan, const kp_text *values, size_t file) {
    const kp_text outer = values[plan->outer_step];
    if (!atomic_load_explicit(&plan->is_in_file[file], memory_order_relaxed) &&
        (values[plan->step].data != NULL || (outer.data != NULL && kp_json_is_null(outer)))) {
        plan->is_in_file[file] = true;
    }
}

/* From the record that the lane has just parsed. */
__attribute__((noinline)) static kp_status convert_cell(const column_plan *plan, kp_json_lane *lane,
                                                        kp_column *column, size_t row,
                                                        kp_error *error) {
    const kp_text *values = lane->finder.values;
    const char *const written = values[plan->step].data;
    kp_text *const text = (kp_text *)&column->texts[row];
    *text = values[plan->step];
    if (lane->finder.has_doubt && kp_form_is_typed(plan->form)) {
        KP_TRY(kp_json_follow(values[0], plan->path, &lane->arena, &(kp_text){0}, error));
    }
    bool is_null = true;
    if (is_inferred(plan)) {
        kp_value *value = (kp_value *)&column->values[row];
        KP_TRY(to_value(plan, lane, *text, value, error));
        ((int64_t *)column->numbers)[row] = value->integer;
        *text = value->text;
        is_null = value->is_null;
    } else if (written != NULL) {
        KP_TRY(to_text(plan, lane, text, error));
        is_null = text->data == NULL;
        /* What is not cut from the record may have had escapes. */
        column->is_ascii &= is_null || text->data == written + (*written == '"');
    }
    ((uint64_t *)column->valid)[row / 64] |= (uint64_t)!is_null << row % 64;
    return KP_OK;
}

static kp_status fill_cell(const column_plan *plan, kp_json_lane *lane, kp_column *column,
                           size_t row, kp_error *error) {
    const kp_json_finder *finder = &lane->finder;
    const kp_text *value = &finder->values[plan->step];
    if (!plan->takes_content || finder->has_escapes || finder->has_doubt || value->data == NULL ||
        value->data[0] != '"') {
        return convert_cell(plan, lane, column, row, error);
    }
    ((kp_text *)column->texts)[row] = (kp_text){value->data + 1, value->size - 2};
    ((uint64_t *)column->valid)[row / 64] |= (uint64_t)1 << row % 64;
    return KP_OK;
}

/* NULL when out of memory. */
static kp_column *make_columns(const reading *job, size_t count, bool is_ascii, kp_arena *arena) {
    kp_column *columns = KP_NEW(arena, kp_column, job->read->selection_count);
    for (size_t index = 0; columns != NULL && index < job->read->selection_count; index++) {
        const size_t value_count = is_inferred(&job->plans[index]) ? count : 0;
        const kp_column made = {.numbers = KP_NEW(arena, int64_t, value_count),
                                .texts = kp_arena_aligned(arena, count * sizeof(kp_text)),
                                .values = KP_NEW(arena, kp_value, value_count),
                                .valid = KP_NEW(arena, uint64_t, (count + 63) / 64),
                                .is_ascii = is_ascii && !is_inferred(&job->plans[index])};
        if (!made.numbers || !made.texts || !made.values || !made.valid) {
            return NULL;
        }
        columns[index] = made;
    }
    return columns;
}

/* For the records from `first` on. On failure, cuts the batch down to the rows before the fault. */
static kp_status fill_rows(const reading *job, kp_json_lane *lane, const kp_text_rows *rows,
                           size_t first, kp_column *columns, kp_batch *batch, kp_error *error) {
    const size_t count = batch->count;
    for (batch->count = 0; batch->count < count; batch->count++) {
        const size_t row = batch->count;
        KP_TRY(kp_json_lane_parse(lane, rows, first + row, error));
        for (size_t index = 0; index < job->read->selection_count; index++) {
            const column_plan *plan = &job->plans[index];
            const kp_status status = fill_cell(plan, lane, &columns[index], row, error);
            if (status != KP_OK) {
                return kp_place_fault(job->source, kp_batch_row(batch, row), plan->field, status,
                                      error);
            }
            if (plan->is_in_file != NULL) {
                note_presence(plan, lane->finder.values, kp_row_file(batch->first_row));
            }
        }
    }
    return KP_OK;
}

static kp_status hand_on(const reading *job, kp_json_lane *lane, const kp_text_rows *rows,
                         size_t first, size_t count, kp_error *error) {
    const kp_batch *whole = &rows->batch;
    kp_column *columns = make_columns(job, count, whole->columns->is_ascii, &lane->arena);
    KP_TRY_ALLOC(columns, error);
    kp_batch batch = {.count = count,
                      .first_row = kp_batch_row(whole, first),
                      .rows = whole->rows != NULL ? whole->rows + first : NULL,
                      .lines = whole->lines != NULL ? whole->lines + first : NULL,
                      .columns = columns,
                      .share = whole->share * (double)count / (double)whole->count};
    kp_status status = fill_rows(job, lane, rows, first, columns, &batch, error);
    for (size_t index = 0; index < job->read->selection_count; index++) {
        const column_plan *plan = &job->plans[index];
        if (plan->declared == NULL) {
            continue;
        }
        kp_declared_cells *cells = kp_arena_aligned(&lane->arena, sizeof *cells);
        KP_TRY_ALLOC(cells, error);
        const size_t row =
            kp_declared_convert(plan->declared, plan->form, &columns[index], batch.count, cells);
        if (row < batch.count) {
            status = kp_declared_misfit(plan->declared, columns[index].texts[row], error);
            status =
                kp_place_fault(job->source, kp_batch_row(&batch, row), plan->field, status, error);
            batch.count = row;
        }
    }
    KP_TRY(status);
    return job->read->consume(job->read->context, rows->worker, &batch, error);
}

static kp_status take_records(void *context, kp_json_lane *lane, kp_text_rows *rows,
                              kp_error *error) {
    const reading *job = context;
    const size_t most = KP_MAX(MOST_CELLS / job->read->selection_count, 1);
    for (size_t first = 0; first < rows->batch.count; first += most) {
        kp_arena_reset(&lane->arena);
        KP_TRY(hand_on(job, lane, rows, first, KP_MIN(rows->batch.count - first, most), error));
    }
    return KP_OK;
}

static bool plan_column(const reading *job, size_t index, kp_json_paths *paths, kp_arena *arena) {
    const kp_source *source = job->source;
    const kp_selection selection = job->read->selections[index];
    const kp_json_path *path = &((const kp_json_field *)selection.field)->path;
    const bool is_typed = kp_form_is_typed(selection.form);
    const bool needs_every_file = is_typed && job->read->rows == NULL && source->file_count > 1 &&
                                  !source->container->allow_missing_columns;
    const kp_json_path *outer = path;
    while (outer->parent != NULL) {
        outer = outer->parent;
    }
    column_plan *plan = &job->plans[index];
    *plan = (column_plan){
        .path = path,
        .form = selection.form,
        .field = selection.field,
        .declared = is_typed ? selection.field->declared : NULL,
        .is_in_file = needs_every_file ? KP_NEW(arena, atomic_bool, source->file_count) : NULL};
    plan->takes_content = selection.form != KP_FORM_WRITTEN && !is_inferred(plan) &&
                          source->container->null_value_count == 0;
    plan->outer_step = kp_json_paths_add(paths, outer, is_typed);
    plan->step = plan->outer_step != SIZE_MAX ? kp_json_paths_add(paths, path, is_typed) : SIZE_MAX;
    return plan->step != SIZE_MAX && needs_every_file == (plan->is_in_file != NULL);
}

static kp_status doubt_if_missing(const kp_source *source, const column_plan *plan,
                                  kp_error *error) {
    for (size_t file = 0; plan->is_in_file != NULL && file < source->file_count; file++) {
        if (source->file_rows[file] > 0 && !kp_is_left_unread(source, file) &&
            !plan->is_in_file[file]) {
            return kp_doubt_missing_column(source, plan->field->name, kp_file_name(source, file),
                                           error);
        }
    }
    return KP_OK;
}

kp_status kp_json_read(kp_source *source, const kp_read *read, kp_error *error) {
    kp_arena arena = {0};
    kp_json_scan scan = {.rows = read->rows, .take = take_records};
    reading job = {source, read, KP_NEW(&arena, column_plan, read->selection_count)};
    bool is_planned = job.plans != NULL;
    for (size_t index = 0; is_planned && index < read->selection_count; index++) {
        is_planned = plan_column(&job, index, &scan.paths, &arena);
    }
    kp_status status =
        is_planned ? kp_json_scan_run(source, &scan, &job, error) : KP_FAIL_MEMORY(error);
    for (size_t index = 0; status == KP_OK && index < read->selection_count; index++) {
        status = doubt_if_missing(source, &job.plans[index], error);
    }
    kp_json_paths_free(&scan.paths);
    kp_arena_free(&arena);
    return status;
}

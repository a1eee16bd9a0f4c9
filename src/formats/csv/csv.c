/* The source methods over a text table. Each worker drives one cursor. */
#include "formats/csv/csv.h"

#include "base/workers.h"
#include "source/declared.h"
#include "source/files.h"

#include <inttypes.h>
#include <stdatomic.h>

typedef struct csv_state {
    kp_text_table *table;
    const char *const *names;
    kp_field *fields;
} csv_state;

/* The first cell that a worker found not to be of its declared type. */
typedef struct misfit {
    kp_row_id row;
    kp_error error;
} misfit;

typedef struct reading {
    const kp_source *source;
    const kp_read *read;
    kp_text_scan *scan;
    const kp_declared_type **types; /* by selection; NULL where the text stays */
    size_t typed_count;
    misfit *misfits; /* by worker */
    /* Rows from here on are not wanted. Those before a misfit still are, since one of them may be
     * an earlier misfit, and the error must not depend on the threads. */
    _Atomic kp_row_id stop_row;
} reading;

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    const csv_state *state = source->state;
    const char *place = kp_source_name(source);
    size_t column = KP_NO_NAME;
    KP_TRY(kp_name_index_match(kp_text_table_index(state->table), kp_text_of(name), place, &column,
                               error));
    if (column == KP_NO_NAME) {
        return KP_FAIL_UNKNOWN_NAME(name, state->names, source->column_count, place, error);
    }
    *field = source->columns[column];
    return KP_OK;
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    const csv_state *state = source->state;
    KP_TRY(kp_name_index_match_alone(kp_text_table_index(state->table), name,
                                     kp_source_name(source), &(size_t){0}, error));
    return find_field(source, name, field, error);
}

static void stop_from(reading *job, kp_row_id row) {
    kp_row_id seen = job->stop_row;
    while (row < seen && !atomic_compare_exchange_weak(&job->stop_row, &seen, row)) {
    }
}

/* Fills `columns` from the batch's, with declared types applied. False at a misfit. */
static bool apply_types(const reading *job, const kp_text_cursor *cursor, const kp_batch *batch,
                        kp_column *columns, kp_declared_cells *cells, misfit *found) {
    size_t fitting = batch->count;
    for (size_t i = 0; i < job->read->selection_count; i++) {
        columns[i] = batch->columns[i];
        const kp_declared_type *type = job->types[i];
        const kp_form form = job->read->selections[i].form;
        const size_t row =
            type != NULL ? kp_declared_convert(type, form, &columns[i], fitting, cells++) : fitting;
        if (row < fitting) {
            fitting = row;
            found->row = kp_batch_row(batch, row);
            found->error.status = kp_declared_misfit(type, columns[i].texts[row], &found->error);
            kp_error_prefix(&found->error, "%s, line %" PRIu64 ": ",
                            kp_file_name(job->source, kp_row_file(found->row)),
                            kp_text_cursor_line(cursor, row));
        }
    }
    return fitting == batch->count;
}

static kp_status deliver(reading *job, size_t worker, kp_column *columns, kp_declared_cells *cells,
                         kp_error *error) {
    kp_text_cursor *cursor = kp_text_scan_cursor(job->scan);
    KP_TRY_ALLOC(cursor && columns && cells, error);
    for (;;) {
        kp_batch batch;
        kp_text_cursor_next(cursor, &batch);
        if (batch.count == 0 || batch.first_row >= job->stop_row) {
            return KP_OK;
        }
        if (!apply_types(job, cursor, &batch, columns, cells, &job->misfits[worker])) {
            stop_from(job, job->misfits[worker].row);
            return KP_OK;
        }
        batch.columns = columns;
        KP_TRY(job->read->consume(job->read->context, worker, &batch, error));
    }
}

static kp_status work(void *context, size_t worker, kp_error *error) {
    reading *job = context;
    kp_column *columns = kp_workers_alloc(job->read->selection_count, sizeof *columns);
    kp_declared_cells *cells = kp_workers_alloc(job->typed_count, sizeof *cells);
    const kp_status status = deliver(job, worker, columns, cells, error);
    if (status != KP_OK) {
        stop_from(job, 0);
    }
    free(columns);
    free(cells);
    return status;
}

static kp_status run(reading *job, kp_arena *scratch, kp_error *error) {
    const csv_state *state = job->source->state;
    const kp_read *read = job->read;
    const size_t threads = job->source->setup.threads;
    size_t *columns = KP_NEW(scratch, size_t, read->selection_count);
    job->types = KP_NEW(scratch, const kp_declared_type *, read->selection_count);
    job->misfits = KP_NEW(scratch, misfit, threads);
    KP_TRY_ALLOC(columns && job->types && job->misfits, error);
    for (size_t i = 0; i < read->selection_count; i++) {
        columns[i] = (size_t)(read->selections[i].field - state->fields);
        job->types[i] =
            kp_form_is_typed(read->selections[i].form) ? state->fields[columns[i]].declared : NULL;
        job->typed_count += job->types[i] != NULL;
    }

    KP_TRY(kp_text_scan_begin(state->table, columns, read->selection_count, read->rows, &job->scan,
                              error));
    const kp_status delivered = kp_workers_run(threads, work, job, error);
    kp_error scan_error;
    const kp_status scanned = kp_text_scan_end(job->scan, &scan_error);
    KP_TRY(delivered);
    /* No row after the scan's fault is delivered, so a misfit is the earlier of the two. */
    for (size_t worker = 0; worker < threads; worker++) {
        const misfit *found = &job->misfits[worker];
        if (found->error.status != KP_OK && found->row == job->stop_row) {
            *error = found->error;
            return error->status;
        }
    }
    if (scanned != KP_OK) {
        *error = scan_error;
    }
    return scanned;
}

static kp_status read_rows(kp_source *source, const kp_read *read, kp_error *error) {
    reading job = {.source = source, .read = read, .stop_row = KP_NO_ROW};
    kp_arena scratch = {0};
    const kp_status status = run(&job, &scratch, error);
    kp_arena_free(&scratch);
    return status;
}

static void close_table(kp_source *source) {
    kp_text_table_close(((csv_state *)source->state)->table);
}

static const kp_source_methods methods = {
    .find = find_field, .find_typed = find_typed, .read = read_rows, .close = close_table};

kp_status kp_csv_open(kp_source *source, kp_error *error) {
    csv_state *state = KP_NEW(&source->arena, csv_state, 1);
    KP_TRY_ALLOC(state, error);
    source->methods = &methods;
    source->state = state;
    KP_TRY(kp_text_table_open(source, KP_INPUT_CSV, &state->table, error));

    size_t count = 0;
    state->names = kp_text_table_columns(state->table, &count);
    state->fields = KP_NEW(&source->arena, kp_field, count);
    const kp_field **columns = KP_NEW(&source->arena, const kp_field *, count);
    kp_type *origins = KP_NEW(&source->arena, kp_type, count);
    KP_TRY_ALLOC(state->fields && columns && origins, error);
    for (size_t i = 0; i < count; i++) {
        origins[i].name = state->names[i];
        const kp_type cell = {.kind = KP_TYPE_CELL, .members = &origins[i], .member_count = 1};
        state->fields[i] = (kp_field){.name = state->names[i], .kind = KP_KIND_TEXT, .type = cell};
        columns[i] = &state->fields[i];
    }
    source->columns = columns;
    source->column_count = count;
    return kp_declare_types(source, error);
}

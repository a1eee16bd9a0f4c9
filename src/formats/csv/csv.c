/* The source methods over a text table. The source's `state` is its fields. */
#include "formats/csv/csv.h"

#include "base/workers.h"
#include "formats/csv/write.h"
#include "formats/text/read.h"
#include "source/declared.h"
#include "source/file_sink.h"
#include "source/files.h"

#include <inttypes.h>

/* A worker's converted columns. It makes them for its first batch. */
typedef struct lane {
    kp_column *columns;
    kp_declared_cells *cells;
} lane;

typedef struct reading {
    const kp_source *source;
    const kp_read *read;
    const kp_declared_type **types; /* by selection; NULL where the text stays */
    size_t typed_count;
    lane *lanes;
} reading;

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    const kp_names names = kp_text_table_columns(source->text_table);
    size_t column = KP_NO_NAME;
    KP_TRY(kp_names_match(names, kp_text_of(name), &column, error));
    if (column == KP_NO_NAME) {
        return KP_FAIL_UNKNOWN_NAME(names, name, error);
    }
    *field = source->columns[column];
    return KP_OK;
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    size_t column = KP_NO_NAME;
    KP_TRY(kp_names_find_alone(kp_text_table_columns(source->text_table), name, &column, error));
    *field = source->columns[column];
    return KP_OK;
}

/* Applies the declared types. Of several cells that don't fit, the earliest row's is reported. */
static kp_status take_rows(void *context, kp_text_rows *rows, kp_error *error) {
    const reading *job = context;
    lane *own = &job->lanes[rows->worker];
    if (own->columns == NULL) {
        own->columns = kp_workers_alloc(job->read->selection_count, sizeof *own->columns);
        own->cells = kp_workers_alloc(job->typed_count, sizeof *own->cells);
        KP_TRY_ALLOC(own->columns && own->cells, error);
    }
    kp_batch batch = rows->batch;
    kp_declared_cells *cells = own->cells;
    kp_status status = KP_OK;
    for (size_t i = 0; i < job->read->selection_count; i++) {
        kp_column *column = &own->columns[i];
        *column = batch.columns[i];
        const kp_declared_type *type = job->types[i];
        const kp_form form = job->read->selections[i].form;
        const size_t row = type != NULL
                               ? kp_declared_convert(type, form, column, batch.count, cells++)
                               : batch.count;
        if (row < batch.count) {
            batch.count = row;
            status = kp_declared_misfit(type, column->texts[row], error);
            kp_error_prefix(error, "%s, line %" PRIu64 ": ",
                            kp_file_name(job->source, kp_row_file(batch.first_row)),
                            kp_text_cursor_line(rows->cursor, row));
        }
    }
    KP_TRY(status);
    batch.columns = own->columns;
    return job->read->consume(job->read->context, rows->worker, &batch, error);
}

static kp_status run(reading *job, kp_arena *scratch, kp_error *error) {
    const kp_field *fields = job->source->state;
    const kp_read *read = job->read;
    const size_t threads = job->source->setup.threads;
    size_t *columns = KP_NEW(scratch, size_t, read->selection_count);
    job->types = KP_NEW(scratch, const kp_declared_type *, read->selection_count);
    job->lanes = KP_NEW(scratch, lane, threads);
    KP_TRY_ALLOC(columns && job->types && job->lanes, error);
    for (size_t i = 0; i < read->selection_count; i++) {
        columns[i] = (size_t)(read->selections[i].field - fields);
        job->types[i] =
            kp_form_is_typed(read->selections[i].form) ? fields[columns[i]].declared : NULL;
        job->typed_count += job->types[i] != NULL;
    }
    const kp_text_read scan = {columns, read->selection_count, read->rows, threads, take_rows, job};
    const kp_status status = kp_text_table_read(job->source->text_table, &scan, error);
    for (lane *own = job->lanes; own < job->lanes + threads; own++) {
        free(own->columns);
        free(own->cells);
    }
    return status;
}

static kp_status read_rows(kp_source *source, const kp_read *read, kp_error *error) {
    reading job = {.source = source, .read = read};
    kp_arena scratch = {0};
    const kp_status status = run(&job, &scratch, error);
    kp_arena_free(&scratch);
    return status;
}

static void close_table(kp_source *source) {
    kp_text_table_close(source->text_table);
}

static const kp_source_methods methods = {.find = find_field,
                                          .find_typed = find_typed,
                                          .read = read_rows,
                                          .close = close_table,
                                          .stamp = kp_text_table_stamp};

kp_status kp_csv_open_converted(kp_source *source, kp_write_sheet_fn write_sheet, kp_error *error) {
    source->methods = &methods;
    KP_TRY(kp_text_table_open(source, (kp_text_syntax){.write_sheet = write_sheet}, error));
    const kp_names names = kp_text_table_columns(source->text_table);
    kp_field *fields = KP_NEW(&source->arena, kp_field, names.count);
    const kp_field **columns = KP_NEW(&source->arena, const kp_field *, names.count);
    KP_TRY_ALLOC(fields && columns, error);
    for (size_t i = 0; i < names.count; i++) {
        fields[i] = (kp_field){.name = names.items[i], .kind = KP_KIND_TEXT};
        KP_TRY_ALLOC(kp_cell_type_of(names.items[i], &source->arena, &fields[i].type), error);
        columns[i] = &fields[i];
    }
    source->state = fields;
    source->columns = columns;
    source->column_count = names.count;
    return kp_declare_types(source, error);
}

static kp_status open_csv(kp_source *source, kp_error *error) {
    return kp_csv_open_converted(source, NULL, error);
}

static const kp_file_sink sink = {{".csv"}, KP_FORM_DISPLAY, kp_csv_write};

const kp_input_format kp_csv_format = {
    .title = "CSV",
    .names = {"csv"},
    .endings = {".csv", ".tsv", ".tab"},
    .other_ending = ".txt",
    .traits = KP_HAS_HEADER | KP_HAS_DELIMITERS | KP_HAS_PARTITIONS,
    .open = open_csv,
    .sink = &sink,
};

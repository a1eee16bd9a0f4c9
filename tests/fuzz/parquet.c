/* For libFuzzer: reads any bytes as a Parquet file. Where a column can be read in all its forms at
 * once, its NULLs alone and chosen rows must agree with that, and so must what the writer makes of
 * its first batch. The same bytes are also printed as a geometry, and as a variant. */
#include "formats/parquet/parquet.h"
#include "formats/parquet/files.h"
#include "formats/parquet/write.h"
#include "target.h"
#include "value/print.h"

#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

/* A few bytes can rightly hold billions of slots, which only take time. */
enum { MOST_SLOTS = 5000, MOST_COLUMNS = 4 };

typedef struct file {
    int descriptor;
    char path[32];
    const char *paths[1];
    kp_container container;
    kp_notes warnings;
    kp_source *source; /* NULL when it is refused */
} file;

static void open_source(file *own) {
    (void)snprintf(own->path, sizeof own->path, "/proc/self/fd/%d", own->descriptor);
    own->paths[0] = own->path;
    own->container = (kp_container){"fuzz", own->paths, 1, .format = &kp_parquet_format};
    const kp_source_setup setup = {1, "/tmp", &own->warnings, .memory_limit = 1};
    kp_error error = {0};
    require(kp_source_open(&own->container, &setup, &own->source, &error) == KP_OK ||
            error.message[0] != '\0');
}

static void close_file(file *own) {
    kp_source_close(own->source);
    kp_notes_free(&own->warnings);
    (void)close(own->descriptor);
}

static bool is_small(const kp_source *source) {
    const kp_parquet_files *files = source->state;
    const size_t count = files->roots.items[0].leaf_count;
    kp_chunk *chunks = calloc(count + 1, sizeof *chunks);
    require(chunks != NULL);
    bool small = kp_source_rows(source) <= MOST_SLOTS;
    for (size_t group = 0; group < files->groups.count; group++) {
        require(kp_row_group_chunks(files->groups.items[group].entry, chunks, count));
        for (size_t index = 0; index < count; index++) {
            small &= chunks[index].slots <= MOST_SLOTS;
        }
    }
    free(chunks);
    return small;
}

typedef struct copy {
    const kp_column *column;
    size_t count;
    size_t next;
    kp_conversion plan;
    kp_workspace space;
    kp_value cell;
    uint64_t hashes[KP_BATCH_ROWS];
} copy;

static uint64_t hash_of(const kp_type *type, kp_value value) {
    kp_buffer text = {0};
    kp_print(&text, type, value, KP_STYLE_DISPLAY);
    const uint64_t hash = value.is_null ? 0 : XXH3_64bits(text.data, text.size) | 1;
    kp_buffer_free(&text);
    return hash;
}

static kp_status take_cells(void *context, size_t worker, size_t bytes, bool *is_taken,
                            kp_error *error) {
    (void)worker, (void)bytes, (void)error;
    const copy *own = context;
    *is_taken = own->next < own->count;
    return KP_OK;
}

static kp_status give_cell(void *context, size_t worker, const kp_value **cells, kp_error *error) {
    (void)worker;
    copy *own = context;
    *cells = own->next < own->count ? &own->cell : NULL;
    if (*cells != NULL) {
        own->cell = kp_column_value(own->column, own->plan.from, own->next);
        KP_TRY(kp_convert_value(&own->plan, &own->cell, &own->space, error));
        own->hashes[own->next++] = hash_of(own->plan.to, own->cell);
    }
    return KP_OK;
}

typedef struct reading {
    const kp_read *read;
    uint64_t *hashes; /* of each row */
    bool is_first;    /* it sets them, and any other compares */
    size_t count;
} reading;

static kp_status read_rows(kp_source *source, const kp_selection *selections, size_t count,
                           const kp_row_set *rows, reading job);

static void write_and_read_back(const kp_type *stored, const kp_column *column, size_t count) {
    copy own = {column, count, .space = {.arena.most = 8 << 20, .scratch.most = 8 << 20}};
    unsigned needs = 0;
    for (size_t row = 0; row < count; row++) {
        needs |= kp_timestamp_needs(stored, kp_column_value(column, stored, row));
    }
    kp_type type;
    require(kp_type_for_sinks(stored, needs, &own.space.arena, &type) &&
            kp_conversion_plan(stored, &type, false, &own.space.arena, &own.plan));
    type.name = "copy";
    const kp_sink_rows rows = {{KP_TYPE_STRUCT, .members = &type, .member_count = 1},
                               NULL,
                               1,
                               take_cells,
                               give_cell,
                               &own};
    file written = {.descriptor = memfd_create("copy", 0)};
    if (kp_parquet_write(&rows, written.descriptor, &(kp_error){0}) == KP_OK) {
        open_source(&written);
        require(written.source != NULL && kp_source_rows(written.source) == count);
        const kp_selection selection = {written.source->columns[0], KP_FORM_STORED};
        require(read_rows(written.source, &selection, 1, NULL, (reading){.hashes = own.hashes}) !=
                KP_ERROR_DATA);
    }
    close_file(&written);
    kp_workspace_free(&own.space);
}

static void look_at_texts(kp_selection selection, const kp_column *column, size_t row) {
    const bool is_text = selection.form == KP_FORM_DISPLAY || selection.form == KP_FORM_WRITTEN;
    if (column->texts != NULL && !kp_column_is_null(column, row)) {
        require(kp_text_valid_prefix(column->texts[row]) == column->texts[row].size || !is_text);
    }
}

/* The first selection is the stored values, or only their presence. */
static kp_status take_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker, (void)error;
    reading *job = context;
    const kp_selection *selections = job->read->selections;
    const kp_type *type = selections->field->stored_type;
    for (size_t row = 0; row < batch->count; row++) {
        for (size_t index = 0; index < job->read->selection_count; index++) {
            look_at_texts(selections[index], &batch->columns[index], row);
        }
        uint64_t *known = job->hashes != NULL ? &job->hashes[kp_batch_row(batch, row)] : NULL;
        if (known != NULL && selections->form == KP_FORM_PRESENCE) {
            require(kp_column_is_null(batch->columns, row) == (*known == 0));
        } else if (known != NULL) {
            const uint64_t hash = hash_of(type, kp_column_value(batch->columns, type, row));
            require(job->is_first || hash == *known);
            *known = hash;
        }
    }
    if (job->is_first && job->count == 0) {
        write_and_read_back(type, batch->columns, batch->count);
    }
    job->count += batch->count;
    return KP_OK;
}

static kp_status read_rows(kp_source *source, const kp_selection *selections, size_t count,
                           const kp_row_set *rows, reading job) {
    const kp_read read = {selections, count, rows, take_batch, &job};
    job.read = &read;
    kp_error error = {0};
    const kp_status status = source->methods->read(source, &read, &error);
    require(status != KP_OK
                ? error.message[0] != '\0'
                : job.count == (rows != NULL ? kp_row_set_count(rows) : kp_source_rows(source)));
    return status;
}

static void read_column(kp_source *source, const kp_field *field, const kp_row_set *chosen) {
    const kp_selection forms[] = {{field, KP_FORM_STORED},
                                  {field, KP_FORM_KEY},
                                  {field, KP_FORM_DISPLAY},
                                  {field, KP_FORM_WRITTEN},
                                  {field, KP_FORM_PRESENCE}};
    uint64_t hashes[MOST_SLOTS];
    const bool is_read = read_rows(source, forms, KP_COUNT(forms), NULL,
                                   (reading){.hashes = hashes, .is_first = true}) == KP_OK;
    const reading again = {.hashes = is_read ? hashes : NULL};
    require(read_rows(source, &forms[4], 1, NULL, again) != KP_ERROR_DATA || !is_read);
    require(read_rows(source, forms, 2, chosen, again) != KP_ERROR_DATA || !is_read);
    /* This one follows the offset index, which may lead anywhere. */
    (void)read_rows(source, &forms[2], 1, chosen, (reading){0});
    kp_selection typed = {.form = KP_FORM_VALUE};
    if (source->methods->find_typed(source, field->name, &typed.field, &(kp_error){0}) == KP_OK) {
        (void)read_rows(source, &typed, 1, NULL, (reading){0});
    }
}

/* Few changes to a file both spare it and reach these printers, so they get the bytes directly. A
 * variant's first byte here is the size of its metadata. */
static void print_directly(kp_text bytes) {
    static const kp_type members[] = {{KP_TYPE_BINARY, .name = "metadata"},
                                      {KP_TYPE_BINARY, .name = "value"}};
    static const kp_type variant = {KP_TYPE_STRUCT, .members = members, .member_count = 2,
                                    .incomparable = KP_VARIANT};
    kp_cursor in = kp_cursor_of(bytes);
    const kp_text metadata = kp_cursor_take(&in, kp_cursor_fixed(&in, 1));
    const kp_value parts[] = {{.text = metadata},
                              {.text = kp_cursor_take(&in, kp_cursor_left(&in))}};
    kp_buffer text = {0};
    kp_print(&text, &variant, (kp_value){.items = parts, .count = 2}, KP_STYLE_DISPLAY);
    kp_print(&text, &KP_TYPE(GEOMETRY), (kp_value){.text = bytes}, KP_STYLE_DISPLAY);
    require(kp_text_valid_prefix(kp_buffer_text(&text)) == text.size);
    kp_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    print_directly((kp_text){(const char *)bytes, size});
    file input = {.descriptor = memfd_create("parquet", 0)};
    require(write(input.descriptor, bytes, size) == (ssize_t)size);
    open_source(&input);
    kp_source *source = input.source;
    if (source != NULL && is_small(source)) {
        kp_row_set chosen;
        require(kp_row_set_init(&chosen, source->file_rows, 1));
        const uint64_t step = XXH3_64bits(bytes, size) % 30 + 1;
        for (uint64_t row = step - 1; row < source->file_rows[0]; row += step) {
            kp_row_set_add(&chosen, row);
        }
        for (size_t index = 0; index < KP_MIN(source->column_count, (size_t)MOST_COLUMNS);
             index++) {
            read_column(source, source->columns[index], &chosen);
        }
        kp_row_set_free(&chosen);
    }
    close_file(&input);
    return 0;
}

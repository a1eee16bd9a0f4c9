#include "formats/parquet/parquet.h"

#include "duckdb/feed.h"
#include "formats/parquet/fields.h"
#include "formats/text/file.h"
#include "model/location.h"
#include "source/files.h"
#include "source/objects/access.h"
#include "source/pins.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* With more chosen rows than this, only the row groups after the last one are skipped. */
enum { MOST_ROWS_LISTED = 2000 };

typedef struct parquet_state {
    const char **paths; /* of each file, or of its copy */
    struct stat *stamps;
    kp_object_stamp *object_stamps;
    kp_error lost; /* DuckDB forgets an object's first ETag once it has seen another */
    KP_VECTOR(kp_spool) spools;
    kp_layouts layouts;
    kp_parquet_fields fields;
} parquet_state;

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    parquet_state *state = source->state;
    kp_parquet_field *found = NULL;
    KP_TRY(kp_parquet_fields_find(&state->fields, name, &found, error));
    *field = &found->field;
    return KP_OK;
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    parquet_state *state = source->state;
    return kp_parquet_fields_find_typed(&state->fields, name, field, error);
}

static kp_status require_unchanged(kp_source *source, kp_error *error) {
    const parquet_state *state = source->state;
    for (size_t file = 0; file < source->file_count; file++) {
        if (kp_is_url(state->paths[file])) {
            KP_TRY(kp_object_verify(source, file, &state->object_stamps[file], error));
            continue;
        }
        const struct stat *then = &state->stamps[file];
        struct stat now;
        if (stat(state->paths[file], &now) != 0 || now.st_ino != then->st_ino ||
            now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec) {
            return KP_FAIL_CHANGED(error, kp_file_name(source, file));
        }
    }
    return KP_OK;
}

/* The part of a read that one query makes, in files of one layout. */
typedef struct layout_scan {
    size_t layout;
    size_t next; /* the first of the layout's files that is left for later */
    size_t *files;
    size_t file_count;
    const char *condition; /* NULL when it would skip nothing */
} layout_scan;

/* Moves the scan on to its layout's next files. */
static bool plan_scan(const kp_source *source, const kp_row_set *rows, kp_arena *arena,
                      layout_scan *scan) {
    const parquet_state *state = source->state;
    const kp_parquet_layout *layout = &state->layouts.items[scan->layout];
    const size_t most = kp_pins_room(source->setup.roots, layout->files.count);
    scan->files = KP_NEW(arena, size_t, most);
    scan->file_count = 0;
    kp_buffer listed = {0};
    size_t listed_count = 0;
    uint64_t last_row = 0;
    while (scan->files != NULL && scan->file_count < most && scan->next < layout->files.count) {
        const size_t file = layout->files.items[scan->next++];
        const kp_row_id end = kp_row_id_of(file + 1, 0);
        kp_row_id row =
            rows != NULL ? kp_row_set_next(rows, kp_row_id_of(file, 0), end) : KP_NO_ROW;
        if (rows == NULL || row != KP_NO_ROW) {
            scan->files[scan->file_count++] = file;
        }
        last_row = row != KP_NO_ROW ? KP_MAX(last_row, kp_row_set_last(rows, file)) : last_row;
        for (; row != KP_NO_ROW && listed_count <= MOST_ROWS_LISTED;
             row = kp_row_set_next(rows, row + 1, end)) {
            kp_buffer_printf(&listed, "%s%" PRIu64,
                             listed_count++ == 0 ? "file_row_number IN (" : ", ",
                             kp_row_in_file(row));
        }
    }
    kp_buffer_add_byte(&listed, ')');
    if (listed_count > MOST_ROWS_LISTED) {
        listed.size = 0;
        kp_buffer_printf(&listed, "file_row_number <= %" PRIu64, last_row);
    }
    const char *condition = kp_arena_take(arena, &listed);
    scan->condition = listed_count > 0 ? condition : NULL;
    return scan->files != NULL && condition != NULL;
}

static kp_status pin_scan(const parquet_state *state, const layout_scan *scan, kp_pins *pins,
                          kp_arena *arena, const char **from, kp_error *error) {
    const char **places = KP_NEW(arena, const char *, scan->file_count);
    KP_TRY_ALLOC(places, error);
    for (size_t index = 0; index < scan->file_count; index++) {
        KP_TRY(kp_pins_add(pins, state->paths[scan->files[index]], &places[index], error));
    }
    kp_buffer sql = {0};
    kp_layout_add_scan(&sql, &state->layouts.items[scan->layout], places, scan->file_count);
    *from = kp_arena_take(arena, &sql);
    KP_TRY_ALLOC(*from, error);
    return KP_OK;
}

/* The field's value in a layout, as the type that it has in all of them. */
static void add_value(kp_buffer *sql, kp_source *source, const kp_parquet_field *field,
                      size_t layout) {
    const kp_parquet_place *place = &field->places[layout];
    if (((const parquet_state *)source->state)->layouts.count > 1) {
        kp_database_use_utc(source->database);
    }
    const duckdb_type stored = place->type != NULL ? place->type->id : DUCKDB_TYPE_SQLNULL;
    if (stored == DUCKDB_TYPE_BLOB && field->type.id == DUCKDB_TYPE_VARCHAR) {
        /* A cast would escape the bytes that are not ASCII. */
        kp_buffer_printf(sql, "coalesce(try(decode(%s)), %s::VARCHAR)", place->sql, place->sql);
        return;
    }
    if (stored == DUCKDB_TYPE_TIMESTAMP_NS && (field->type.flaws & KP_FLAW_CUTS_NANOSECONDS) != 0) {
        /* Cut as they are in the other files, or equal ones would differ. */
        kp_buffer_printf(sql, "CAST(make_timestamp(epoch_ns(%s) // 1000) AS ", place->sql);
    } else {
        kp_buffer_printf(sql, "CAST(%s AS ", place->type != NULL ? place->sql : "NULL");
    }
    kp_sql_add_type(sql, &field->type);
    kp_buffer_add_byte(sql, ')');
}

static kp_status read_next(kp_source *source, layout_scan *scan, const kp_read *read,
                           uint64_t total_rows, kp_pins *pins, kp_arena *arena, kp_error *error) {
    kp_feed_column *columns = KP_NEW(arena, kp_feed_column, read->selection_count);
    KP_TRY_ALLOC(columns && plan_scan(source, read->rows, arena, scan), error);
    if (scan->file_count == 0) {
        return KP_OK;
    }
    for (size_t index = 0; index < read->selection_count; index++) {
        const kp_parquet_field *field = (const kp_parquet_field *)read->selections[index].field;
        kp_buffer value = {0};
        add_value(&value, source, field, scan->layout);
        columns[index] = (kp_feed_column){.sql = kp_arena_take(arena, &value),
                                          .type = &field->type,
                                          .declared = field->field.declared};
        KP_TRY_ALLOC(columns[index].sql, error);
    }
    kp_feed feed = {.condition = scan->condition,
                    .columns = columns,
                    .files = scan->files,
                    .file_count = scan->file_count,
                    .share_of_row = 1 / (double)KP_MAX(total_rows, 1)};
    KP_TRY(pin_scan(source->state, scan, pins, arena, &feed.from, error));
    const char *place =
        scan->file_count == 1 ? kp_file_name(source, scan->files[0]) : source->container->name;
    const kp_status status = kp_feed_run(source, &feed, read, error);
    if ((status == KP_ERROR_DATA || status == KP_ERROR_SYSTEM) && !feed.consumer_failed) {
        kp_error_prefix(error, "can't read %s: ", place);
    }
    KP_TRY(status);
    uint64_t promised = 0;
    for (size_t index = 0; index < scan->file_count; index++) {
        promised += source->file_rows[scan->files[index]];
    }
    if (read->rows == NULL && feed.rows != promised) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "%s gave %" PRIu64 " rows, but %" PRIu64
                       " are in the footer; write it again",
                       place, feed.rows, promised);
    }
    return KP_OK;
}

static kp_status read_layouts(kp_source *source, const kp_read *read, kp_error *error) {
    const parquet_state *state = source->state;
    const uint64_t total_rows =
        read->rows != NULL ? kp_row_set_count(read->rows) : kp_source_rows(source);
    kp_arena arena = {0};
    kp_pins pins = {.roots = source->setup.roots};
    kp_status status = KP_OK;
    for (size_t layout = 0; status == KP_OK && layout < state->layouts.count; layout++) {
        layout_scan scan = {.layout = layout};
        while (status == KP_OK && scan.next < state->layouts.items[layout].files.count) {
            status = read_next(source, &scan, read, total_rows, &pins, &arena, error);
            status = kp_pins_release(&pins, status, error);
        }
    }
    kp_arena_free(&arena);
    KP_TRY(require_unchanged(source, error));
    return status;
}

static kp_status read_rows(kp_source *source, const kp_read *read, kp_error *error) {
    parquet_state *state = source->state;
    if (state->lost.status != KP_OK) {
        *error = state->lost;
        return error->status;
    }
    const kp_status status = read_layouts(source, read, error);
    if (status == KP_ERROR_SYSTEM && source->database->reaches_urls) {
        state->lost = *error;
    }
    return status;
}

static void close_files(kp_source *source) {
    parquet_state *state = source->state;
    for (size_t index = 0; index < state->spools.count; index++) {
        kp_spool_close(&state->spools.items[index]);
    }
    free(state->spools.items);
    free((void *)state->fields.all.items);
    kp_layouts_free(&state->layouts);
}

/* Parquet is read from its end, so a pipe is copied to a file first. */
static kp_status spool(kp_source *source, size_t file, int input, kp_error *error) {
    parquet_state *state = source->state;
    KP_TRY_ALLOC(KP_PUSH(state->spools, (kp_spool){source->setup.temp_dir, .descriptor = -1}),
                 error);
    kp_spool *copy = &state->spools.items[state->spools.count - 1];
    KP_TRY(kp_spool_add_file(copy, input, kp_file_name(source, file), NULL, error));
    (void)fstat(copy->descriptor, &state->stamps[file]);
    state->paths[file] = kp_arena_printf(&source->arena, "/proc/self/fd/%d", copy->descriptor);
    KP_TRY_ALLOC(state->paths[file], error);
    return KP_OK;
}

static kp_status locate(kp_source *source, size_t file, kp_error *error) {
    parquet_state *state = source->state;
    const char *path = source->addresses[file];
    state->paths[file] = path;
    if (kp_is_url(path)) {
        return kp_object_begin(source, file, &state->object_stamps[file], error);
    }
    int descriptor = -1;
    KP_TRY(kp_file_open(source, file, &descriptor, error));
    kp_status status = KP_OK;
    if (strcmp(path, "-") == 0 || fstat(descriptor, &state->stamps[file]) != 0 ||
        !S_ISREG(state->stamps[file].st_mode)) {
        status = spool(source, file, descriptor, error);
    }
    close(descriptor);
    return status;
}

kp_status kp_parquet_open(kp_source *source, kp_error *error) {
    static const kp_source_methods methods = {
        .find = find_field, .find_typed = find_typed, .read = read_rows, .close = close_files};
    parquet_state *state = KP_NEW(&source->arena, parquet_state, 1);
    KP_TRY_ALLOC(state, error);
    source->methods = &methods;
    source->state = state;
    state->paths = KP_NEW(&source->arena, const char *, source->file_count);
    state->stamps = KP_NEW(&source->arena, struct stat, source->file_count);
    state->object_stamps = KP_NEW(&source->arena, kp_object_stamp, source->file_count);
    KP_TRY_ALLOC(state->paths && state->stamps && state->object_stamps, error);
    for (size_t file = 0; file < source->file_count; file++) {
        KP_TRY(locate(source, file, error));
    }
    KP_TRY(kp_source_need_database(source, error));
    KP_TRY(kp_layouts_read(source, state->paths, &state->layouts, error));
    state->fields = (kp_parquet_fields){.source = source, .layouts = &state->layouts};
    return kp_parquet_fields_init(&state->fields, error);
}

#include "formats/delta/delta.h"

#include "duckdb/extensions.h"
#include "duckdb/feed.h"
#include "formats/delta/live_rows.h"
#include "formats/delta/mapping.h"
#include "formats/parquet/fields.h"
#include "model/address.h"
#include "source/objects/access.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>

/* With more chosen rows than this, few row groups could be skipped. */
enum { MOST_ROWS_LISTED = 2000 };

typedef struct delta_state {
    const char *scan; /* a FROM item with the columns c0, c1, ... */
    kp_delta_mirror mirror;
    kp_delta_files files;
    kp_layouts layouts; /* the table's schema is the only one */
    kp_parquet_fields fields;
} delta_state;

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    delta_state *state = source->state;
    kp_parquet_field *found = NULL;
    KP_TRY(kp_parquet_fields_find(&state->fields, name, &found, error));
    *field = &found->field;
    return KP_OK;
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    delta_state *state = source->state;
    return kp_parquet_fields_find_typed(&state->fields, name, field, error);
}

/* Lets DuckDB skip the files and the row groups that hold none of the rows. */
static void add_condition(kp_buffer *sql, const kp_delta_files *files, const kp_row_set *rows) {
    const kp_row_id end = kp_row_id_of(files->count, 0);
    const kp_row_id first = kp_row_set_next(rows, 0, end);
    kp_buffer_add(sql, " WHERE filename IN (");
    for (kp_row_id row = first; row != KP_NO_ROW;
         row = kp_row_set_next(rows, kp_row_id_of(kp_row_file(row) + 1, 0), end)) {
        kp_buffer_add(sql, row != first ? ", " : "");
        kp_sql_add_string(sql, files->items[kp_row_file(row)].name);
    }
    kp_buffer_add(sql, ") AND file_row_number IN (");
    for (kp_row_id row = first; row != KP_NO_ROW; row = kp_row_set_next(rows, row + 1, end)) {
        kp_buffer_printf(sql, "%s%" PRIu64, row != first ? ", " : "",
                         kp_delta_stored_row(&files->items[kp_row_file(row)], kp_row_in_file(row)));
    }
    kp_buffer_add_byte(sql, ')');
}

static kp_status feed_rows(kp_source *source, const kp_read *read, uint64_t count, kp_arena *arena,
                           kp_error *error) {
    const delta_state *state = source->state;
    kp_buffer from = {0};
    kp_buffer_printf(&from,
                     "(SELECT *, kp_file(filename) AS kp_file, kp_live(filename, file_row_number) "
                     "AS kp_live FROM %s",
                     state->scan);
    if (read->rows != NULL && count <= MOST_ROWS_LISTED) {
        add_condition(&from, &state->files, read->rows);
    }
    kp_buffer_add(&from, ") AS live(");
    for (size_t column = 0; column < source->column_count; column++) {
        kp_buffer_printf(&from, "c%zu, ", column);
    }
    kp_buffer_add(&from, "file_index, file_row_number)");
    kp_feed_column *columns = KP_NEW(arena, kp_feed_column, read->selection_count);
    kp_feed feed = {.from = kp_arena_take(arena, &from),
                    .columns = columns,
                    .files = state->layouts.items[0].files.items,
                    .file_count = source->file_count,
                    .share_of_row = 1 / (double)count};
    KP_TRY_ALLOC(columns != NULL && feed.from != NULL, error);
    for (size_t index = 0; index < read->selection_count; index++) {
        const kp_parquet_field *field = (const kp_parquet_field *)read->selections[index].field;
        columns[index] = (kp_feed_column){
            .sql = field->places[0].sql, .type = &field->type, .declared = field->field.declared};
    }
    const kp_status status = kp_feed_run(source, &feed, read, error);
    if (status != KP_OK && !feed.consumer_failed) {
        kp_error_prefix(error, "can't read the Delta table %s: ", source->title);
    }
    KP_TRY(status);
    return feed.rows == count ? KP_OK : KP_FAIL_CHANGED(error, source->title);
}

static kp_status without_mirror(const kp_source *source, kp_status status, kp_error *error) {
    const delta_state *state = source->state;
    if (status != KP_OK && state->mirror.folder != NULL) {
        kp_error_rename(error, state->mirror.folder, source->title);
    }
    return status;
}

static kp_status read_rows(kp_source *source, const kp_read *read, kp_error *error) {
    const uint64_t count =
        read->rows != NULL ? kp_row_set_count(read->rows) : kp_source_rows(source);
    kp_arena arena = {0};
    const kp_status status = count > 0 ? feed_rows(source, read, count, &arena, error) : KP_OK;
    kp_arena_free(&arena);
    return without_mirror(source, status, error);
}

static void close_table(kp_source *source) {
    delta_state *state = source->state;
    kp_delta_mirror_remove(&state->mirror);
    free(state->files.items);
    free((void *)state->fields.all.items);
    kp_layouts_free(&state->layouts);
}

/* The extension takes a URL, in which a bare # or % would name another folder. */
static kp_status add_location(kp_buffer *sql, const char *folder, kp_error *error) {
    char resolved[PATH_MAX];
    const bool is_local = !kp_is_s3(folder);
    if (is_local && realpath(folder, resolved) == NULL) {
        return KP_FAIL_ERRNO(error, "can't read %s", folder);
    }
    kp_buffer_add(sql, is_local ? "'file://" : "'");
    for (const char *at = is_local ? resolved : folder; *at != '\0'; at++) {
        const unsigned char byte = (unsigned char)*at;
        /* It decodes the URL twice. */
        if (byte == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            return KP_FAIL(
                error, KP_ERROR_USAGE,
                "the %.3s in its path would be taken for another character; rename the folder", at);
        }
        if (byte < 0x80 && (isalnum(byte) || strchr("/:-_.=", byte) != NULL)) {
            kp_buffer_add_byte(sql, *at);
        } else {
            kp_buffer_printf(sql, "%%%02X", byte);
        }
    }
    kp_buffer_add(sql, "/'");
    return KP_OK;
}

/* Renaming the columns frees the names filename and file_row_number for DuckDB's own. */
static kp_status describe(kp_source *source, const kp_delta_table *table, kp_buffer *sql,
                          kp_error *error) {
    delta_state *state = source->state;
    kp_sql_type *row = &state->layouts.items[0].row;
    kp_buffer_add(sql, "FROM delta_scan(");
    KP_TRY(add_location(sql, table->folder, error));
    kp_buffer_printf(sql, ", version = %" PRIu64 ", hive_partitioning = false)", table->version);
    KP_TRY(
        kp_sql_type_of_query(source->database, kp_buffer_string(sql), &source->arena, row, error));
    for (size_t column = 0; column < row->member_count; column++) {
        kp_buffer_printf(sql, "%sc%zu", column > 0 ? ", " : " AS stored(", column);
    }
    kp_buffer_add_byte(sql, ')');
    KP_TRY_ALLOC(kp_buffer_string(sql), error);
    state->scan = kp_arena_string(&source->arena, sql->data + strlen("FROM "));
    KP_TRY_ALLOC(state->scan, error);
    return KP_OK;
}

/* Below the folder as the user wrote it, like any other file. */
static const char *name_shown(kp_source *source, const char *resolved, const char *name) {
    const size_t size = strlen(resolved);
    return strncmp(name, resolved, size) == 0 && name[size] == '/'
               ? kp_arena_printf(&source->arena, "%s%s", source->title, name + size)
               : kp_url_shown(name, &source->arena);
}

/* A table with no rows has its folder for a file. */
static kp_status list_files(kp_source *source, const char *folder, kp_error *error) {
    delta_state *state = source->state;
    const size_t count = KP_MAX(state->files.count, 1);
    if (count > KP_MAX_FILES) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s has over %d files; compact it", source->title,
                       KP_MAX_FILES);
    }
    const char **files = KP_NEW(&source->arena, const char *, count);
    source->file_rows = KP_NEW(&source->arena, uint64_t, count);
    KP_TRY_ALLOC(files != NULL && source->file_rows != NULL, error);
    char path[PATH_MAX];
    const char *resolved = !kp_is_s3(folder) && realpath(folder, path) != NULL ? path : folder;
    for (size_t index = 0; index < count; index++) {
        const kp_delta_file *file = index < state->files.count ? &state->files.items[index] : NULL;
        files[index] = file != NULL ? name_shown(source, resolved, file->name.data) : source->title;
        source->file_rows[index] = file != NULL ? file->live : 0;
        KP_TRY_ALLOC(files[index] != NULL && KP_PUSH(state->layouts.items[0].files, index), error);
    }
    source->files = source->addresses = files;
    source->file_count = count;
    return KP_OK;
}

static kp_status open_table(kp_source *source, kp_delta_table *table, kp_error *error) {
    delta_state *state = source->state;
    KP_TRY_ALLOC(KP_PUSH(state->layouts, (kp_parquet_layout){0}), error);
    KP_TRY(kp_delta_admit(source, table, &state->mirror, error));
    KP_TRY(kp_is_s3(table->folder) ? kp_objects_connect(source, table->folder, error)
                                   : kp_source_need_database(source, error));
    KP_TRY(kp_extension_load(source->database, "delta", "reading a Delta table", error));
    kp_database_use_utc(source->database);

    kp_buffer sql = {0};
    kp_status status = describe(source, table, &sql, error);
    kp_buffer_free(&sql);
    if (status == KP_OK) {
        status = kp_delta_vet_mapping(source, table, error);
    }
    if (status == KP_OK) {
        status = kp_delta_files_read(source, state->scan, &state->files, error);
    }
    if (status != KP_OK) {
        kp_error_prefix(error, "can't read the Delta table %s: ", source->title);
        return status;
    }
    KP_TRY(list_files(source, table->folder, error));
    state->fields = (kp_parquet_fields){.source = source, .layouts = &state->layouts};
    return kp_parquet_fields_init(&state->fields, error);
}

kp_status kp_delta_open(kp_source *source, kp_delta_table *table, kp_error *error) {
    static const kp_source_methods methods = {
        .find = find_field, .find_typed = find_typed, .read = read_rows, .close = close_table};
    delta_state *state = KP_NEW(&source->arena, delta_state, 1);
    KP_TRY_ALLOC(state, error);
    source->methods = &methods;
    source->state = state;
    source->format = KP_INPUT_PARQUET;
    source->title = table->folder;
    return without_mirror(source, open_table(source, table, error), error);
}

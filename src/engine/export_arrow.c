/* The stream owns the query's whole result, and converts a chunk of it for each batch. */
#include "engine/export_query.h"

#include <errno.h>

typedef struct held_rows {
    kp_database database;
    duckdb_result result;
    duckdb_arrow_options options;
    kp_error failure;
} held_rows;

/* Destroys `fault`, and gives what the stream's getters return. */
static int code_of(duckdb_error_data fault, held_rows *held) {
    const bool has_failed = fault != NULL && duckdb_error_data_has_error(fault);
    if (has_failed) {
        held->failure.status =
            kp_database_failure(duckdb_error_data_message(fault), &held->failure);
    }
    duckdb_destroy_error_data(&fault);
    return has_failed ? EIO : 0;
}

static int get_schema(kp_arrow_stream *stream, kp_arrow_schema *schema) {
    held_rows *held = stream->owner;
    const size_t count = duckdb_column_count(&held->result);
    kp_arena arena = {0};
    duckdb_logical_type *types = KP_NEW(&arena, duckdb_logical_type, count);
    const char **names = KP_NEW(&arena, const char *, count);
    int code = ENOMEM;
    if (types != NULL && names != NULL) {
        for (size_t column = 0; column < count; column++) {
            types[column] = duckdb_column_logical_type(&held->result, column);
            names[column] = duckdb_column_name(&held->result, column);
        }
        code = code_of(duckdb_to_arrow_schema(held->options, types, names, count, schema), held);
        for (size_t column = 0; column < count; column++) {
            duckdb_destroy_logical_type(&types[column]);
        }
    }
    kp_arena_free(&arena);
    return code;
}

static int get_next(kp_arrow_stream *stream, kp_arrow_array *batch) {
    held_rows *held = stream->owner;
    *batch = (kp_arrow_array){0};
    duckdb_data_chunk chunk = duckdb_fetch_chunk(held->result);
    if (chunk == NULL) {
        return 0;
    }
    const int code = code_of(duckdb_data_chunk_to_arrow(held->options, chunk, batch), held);
    duckdb_destroy_data_chunk(&chunk);
    return code;
}

static const char *get_last_error(kp_arrow_stream *stream) {
    const held_rows *held = stream->owner;
    return held->failure.status != KP_OK ? held->failure.message : NULL;
}

static void release(kp_arrow_stream *stream) {
    held_rows *held = stream->owner;
    duckdb_destroy_arrow_options(&held->options);
    duckdb_destroy_result(&held->result);
    kp_database_close(&held->database);
    free(held);
    stream->release = NULL;
}

kp_status kp_export_arrow(const kp_export *rows, kp_arrow_stream *stream, kp_error *error) {
    held_rows *held = calloc(1, sizeof *held);
    KP_TRY_ALLOC(held, error);
    *stream = (kp_arrow_stream){get_schema, get_next, get_last_error, release, held};
    kp_buffer sql = {0};
    kp_export_add_select(rows, &sql);
    kp_status status =
        kp_export_query(rows, kp_buffer_string(&sql), &held->database, &held->result, error);
    kp_buffer_free(&sql);
    if (status == KP_OK) {
        held->options = duckdb_result_get_arrow_options(&held->result);
        status = held->options != NULL ? KP_OK : KP_FAIL_MEMORY(error);
    }
    if (status != KP_OK) {
        release(stream);
    }
    return status;
}

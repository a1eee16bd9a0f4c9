#include "source/objects/object.h"

#include "duckdb/database.h"
#include "source/objects/access.h"

/* DuckDB 1.5 opened its file systems to C. The header may be older than the library, so the
 * functions have names of our own. */
#define IMPORTED(name) __asm__("duckdb_" name)
void *system_of(duckdb_client_context context) IMPORTED("client_context_get_file_system");
duckdb_error_data system_failure(void *system) IMPORTED("file_system_error_data");
void system_destroy(void **system) IMPORTED("destroy_file_system");
void *options_new(void) IMPORTED("create_file_open_options");
duckdb_state options_set(void *options, int flag, bool on) IMPORTED("file_open_options_set_flag");
void options_destroy(void **options) IMPORTED("destroy_file_open_options");
duckdb_state handle_open(void *system, const char *path, void *options, void **handle)
    IMPORTED("file_system_open");
int64_t handle_size(void *handle) IMPORTED("file_handle_size");
duckdb_state handle_seek(void *handle, int64_t offset) IMPORTED("file_handle_seek");
int64_t handle_read(void *handle, void *bytes, int64_t size) IMPORTED("file_handle_read");
duckdb_error_data handle_failure(void *handle) IMPORTED("file_handle_error_data");
void handle_destroy(void **handle) IMPORTED("destroy_file_handle");

/* A piece is one request: large enough to hide its latency, and small beside any memory limit. */
enum { FLAG_READ = 1, LEAST_READ = 1 << 20, PIECE_SIZE = 8 << 20 };

typedef struct object {
    kp_source *source;
    size_t file;
    kp_object_stamp stamp;
} object;

static kp_database *database_of(const kp_input *input) {
    return ((const object *)input->owner)->source->database;
}

static kp_status fail(const kp_input *input, duckdb_error_data cause, kp_error *error) {
    const kp_status status = kp_database_failure(duckdb_error_data_message(cause), error);
    duckdb_destroy_error_data(&cause);
    kp_error_prefix(error, "can't read %s: ", input->name);
    return status == KP_ERROR_DATA ? (error->status = KP_ERROR_SYSTEM) : status;
}

static kp_status open_handle(const kp_input *input, void **handle, kp_error *error) {
    kp_database *database = database_of(input);
    if (database->lost.status != KP_OK) {
        *error = database->lost;
        return error->status;
    }
    /* Secrets are looked up within a transaction. */
    KP_TRY(kp_database_run(database, "BEGIN", error));
    duckdb_client_context context = NULL;
    duckdb_connection_get_client_context(database->connection, &context);
    void *system = context != NULL ? system_of(context) : NULL;
    void *options = options_new();
    kp_status status = KP_OK;
    if (system == NULL || options_set(options, FLAG_READ, true) != DuckDBSuccess) {
        status = KP_FAIL_MEMORY(error);
    } else if (handle_open(system, input->path, options, handle) != DuckDBSuccess) {
        status = fail(input, system_failure(system), error);
    }
    options_destroy(&options);
    system_destroy(&system);
    duckdb_destroy_client_context(&context);
    const kp_status ended =
        kp_database_run(database, "ROLLBACK", status == KP_OK ? error : &(kp_error){0});
    if (ended != KP_OK) {
        handle_destroy(handle);
    }
    return status != KP_OK ? status : ended;
}

static kp_status open_object(const kp_input *input, kp_input_handle *handle, kp_error *error) {
    handle->pointer = NULL;
    pthread_mutex_lock(&database_of(input)->turn);
    const kp_status status = open_handle(input, &handle->pointer, error);
    pthread_mutex_unlock(&database_of(input)->turn);
    return status;
}

static kp_status read_range(const kp_input *input, kp_input_handle handle, uint64_t offset,
                            char *bytes, size_t size, kp_error *error) {
    const int64_t got = handle_seek(handle.pointer, (int64_t)offset) == DuckDBSuccess
                            ? handle_read(handle.pointer, bytes, (int64_t)size)
                            : -1;
    if (got == (int64_t)size) {
        return KP_OK;
    }
    const kp_status status = got < 0 ? fail(input, handle_failure(handle.pointer), error)
                                     : KP_FAIL_CHANGED(error, input->name);
    pthread_mutex_lock(&database_of(input)->turn);
    database_of(input)->lost = *error;
    pthread_mutex_unlock(&database_of(input)->turn);
    return status;
}

static void close_object(kp_input_handle handle) {
    handle_destroy(&handle.pointer);
}

static kp_status verify_object(const kp_input *input, kp_error *error) {
    const object *own = input->owner;
    return kp_object_verify(own->source, own->file, &own->stamp, error);
}

kp_status kp_object_input(kp_source *source, size_t file, kp_input *input, kp_error *error) {
    static const kp_input_methods methods = {open_object, read_range, close_object, verify_object,
                                             NULL};
    object *own = KP_NEW(&source->arena, object, 1);
    KP_TRY_ALLOC(own, error);
    *own = (object){.source = source, .file = file};
    KP_TRY(kp_object_begin(source, file, &own->stamp, error));
    *input = (kp_input){&methods, source->files[file], source->addresses[file],
                        .least_read = LEAST_READ, .owner = own};
    kp_input_handle handle;
    KP_TRY(open_object(input, &handle, error));
    const int64_t size = handle_size(handle.pointer);
    input->size = (uint64_t)size;
    const kp_status status = size < 0 ? fail(input, handle_failure(handle.pointer), error) : KP_OK;
    close_object(handle);
    return status;
}

typedef struct download {
    const kp_source *source;
    kp_input input;
    kp_input_reader reader;
    uint64_t offset; /* of the next piece */
    char *piece;
    size_t used;
    size_t size;
} download;

static kp_status read_some(void *context, char *bytes, size_t room, size_t *got, kp_error *error) {
    download *own = context;
    if (own->used == own->size && own->offset < own->input.size) {
        KP_TRY(kp_source_poll(own->source, error));
        own->used = 0;
        own->size = (size_t)KP_MIN(own->input.size - own->offset, (uint64_t)PIECE_SIZE);
        KP_TRY(kp_read_at(&own->reader, &own->input, own->offset, own->piece, own->size, error));
        own->offset += own->size;
    }
    *got = KP_MIN(room, own->size - own->used);
    memcpy(bytes, own->piece + own->used, *got);
    own->used += *got;
    return KP_OK;
}

kp_status kp_download(kp_source *source, size_t file, const char *encoding, kp_spool *spool,
                      kp_error *error) {
    download own = {.source = source};
    KP_TRY(kp_object_input(source, file, &own.input, error));
    own.piece = malloc((size_t)KP_MIN(own.input.size, (uint64_t)PIECE_SIZE) + 1);
    KP_TRY_ALLOC(own.piece, error);
    const kp_status status =
        kp_spool_add(spool, (kp_stream){read_some, &own}, own.input.name, encoding, error);
    free(own.piece);
    kp_input_reader_close(&own.reader);
    return status == KP_OK ? kp_input_verify(&own.input, error) : status;
}

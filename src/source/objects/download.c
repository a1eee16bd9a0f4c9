#include "source/objects/download.h"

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
int64_t handle_read(void *handle, void *bytes, int64_t size) IMPORTED("file_handle_read");
duckdb_error_data handle_failure(void *handle) IMPORTED("file_handle_error_data");
void handle_destroy(void **handle) IMPORTED("destroy_file_handle");

/* A piece is one request: large enough to hide its latency, and small beside any memory limit. */
enum { FLAG_READ = 1, PIECE_SIZE = 8 << 20 };

typedef struct download {
    kp_source *source;
    const char *name;
    void *handle;
    uint64_t left; /* at the server */
    char *piece;
    size_t used;
    size_t size;
} download;

static kp_status fail(const download *own, duckdb_error_data cause, kp_error *error) {
    const kp_status status = kp_database_failure(duckdb_error_data_message(cause), error);
    duckdb_destroy_error_data(&cause);
    kp_error_prefix(error, "can't read %s: ", own->name);
    return status;
}

static kp_status read_some(void *context, char *bytes, size_t room, size_t *got, kp_error *error) {
    download *own = context;
    if (own->used == own->size && own->left > 0) {
        KP_TRY(kp_source_poll(own->source, error));
        own->used = 0;
        own->size = (size_t)KP_MIN(own->left, (uint64_t)PIECE_SIZE);
        const int64_t size = handle_read(own->handle, own->piece, (int64_t)own->size);
        if (size < 0) {
            return fail(own, handle_failure(own->handle), error);
        }
        if ((size_t)size != own->size) {
            return KP_FAIL_CHANGED(error, own->name);
        }
        own->left -= own->size;
    }
    *got = KP_MIN(room, own->size - own->used);
    memcpy(bytes, own->piece + own->used, *got);
    own->used += *got;
    return KP_OK;
}

static kp_status copy(download *own, const char *encoding, kp_spool *spool, kp_error *error) {
    const int64_t size = handle_size(own->handle);
    if (size < 0) {
        return fail(own, handle_failure(own->handle), error);
    }
    own->left = (uint64_t)size;
    own->piece = calloc((size_t)KP_MIN(own->left + 1, (uint64_t)PIECE_SIZE), 1);
    KP_TRY_ALLOC(own->piece, error);
    return kp_spool_add(spool, (kp_stream){read_some, own}, own->name, encoding, error);
}

static kp_status open_and_copy(kp_source *source, size_t file, const char *encoding,
                               kp_spool *spool, kp_error *error) {
    duckdb_client_context context = NULL;
    duckdb_connection_get_client_context(source->database->connection, &context);
    void *system = context != NULL ? system_of(context) : NULL;
    void *options = options_new();
    download own = {.source = source, .name = source->files[file]};
    kp_status status = KP_OK;
    if (system == NULL || options_set(options, FLAG_READ, true) != DuckDBSuccess) {
        status = KP_FAIL_MEMORY(error);
    } else if (handle_open(system, source->addresses[file], options, &own.handle) != 0) {
        status = fail(&own, system_failure(system), error);
    } else {
        status = copy(&own, encoding, spool, error);
    }
    free(own.piece);
    handle_destroy(&own.handle);
    options_destroy(&options);
    system_destroy(&system);
    duckdb_destroy_client_context(&context);
    return status;
}

kp_status kp_download(kp_source *source, size_t file, const char *encoding, kp_spool *spool,
                      kp_error *error) {
    kp_object_stamp stamp = {0};
    KP_TRY(kp_object_begin(source, file, &stamp, error));
    /* Secrets are looked up within a transaction. */
    KP_TRY(kp_database_run(source->database, "BEGIN", error));
    const kp_status status = open_and_copy(source, file, encoding, spool, error);
    kp_error unheard;
    const kp_status ended =
        kp_database_run(source->database, "ROLLBACK", status == KP_OK ? error : &unheard);
    KP_TRY(status);
    KP_TRY(ended);
    return kp_object_verify(source, file, &stamp, error);
}

#include "formats/lake/storage.h"

#include "model/address.h"
#include "model/location.h"
#include "source/file_input.h"
#include "source/objects/listing.h"

#include <errno.h>
#include <unistd.h>

kp_status kp_lake_fail_to_parse(const json_error_t *cause, const char *file, kp_error *error) {
    /* Jansson words no error for some failures to allocate. */
    return cause->text[0] == '\0' || json_error_code(cause) == json_error_out_of_memory
               ? KP_FAIL_MEMORY(error)
               : KP_LAKE_DAMAGED(error, "%s is cut short or is not JSON", file);
}

/* Hadoop writes file:/a and s3a://b, where others write file:///a and s3://b. */
const char *kp_lake_address(kp_lake_storage *storage, const char *path) {
    if (strncmp(path, "s3a://", strlen("s3a://")) == 0 ||
        strncmp(path, "s3n://", strlen("s3n://")) == 0) {
        path = kp_arena_printf(&storage->arena, "s3%s", strchr(path, ':'));
    } else if (strncmp(path, "file:///", strlen("file:///")) == 0) {
        path += strlen("file://");
    } else if (strncmp(path, "file:/", strlen("file:/")) == 0 && !kp_is_url(path)) {
        path += strlen("file:");
    }
    const size_t size = path != NULL && storage->alias != NULL ? strlen(storage->alias) : 0;
    if (size > 0 && strncmp(path, storage->alias, size) == 0 && path[size] == '/') {
        return kp_arena_printf(&storage->arena, "%s%s", storage->folder, path + size);
    }
    return path;
}

kp_status kp_lake_admit(const kp_lake_storage *storage, const char *address, kp_error *error) {
    if (kp_is_s3(address)) {
        KP_TRY(kp_address_vet(address, &storage->source->arena, error));
        return kp_roots_admit(storage->source->setup.roots, address, error);
    }
    if (kp_is_url(address)) {
        /* No more of it is repeated, since it may hold a secret. */
        return KP_LAKE_LACKED(error, "it names a file in %.*s://", (int)strcspn(address, ":"),
                              address);
    }
    if (storage->is_remote) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "it is in S3, but names a file in file://; copy the table whole, as a deep "
                       "clone does");
    }
    return strcmp(address, "-") != 0 ? KP_OK
                                     : KP_LAKE_DAMAGED(error, "%s", "it names the file '-'");
}

kp_status kp_lake_list(kp_lake_storage *storage, const char *name, kp_entry_filter wanted,
                       kp_paths *files, kp_error *error) {
    kp_source *source = storage->source;
    const char *folder = kp_arena_printf(&storage->arena, "%s%s", storage->folder, name);
    KP_TRY_ALLOC(folder, error);
    if (!kp_is_s3(folder)) {
        return access(folder, F_OK) != 0 ? KP_OK
                                         : kp_folder_list(folder, wanted, source->setup.roots,
                                                          &storage->arena, files, error);
    }
    kp_paths objects = {0};
    kp_status status = kp_objects_list(source, folder, &objects, error);
    if (status == KP_OK && !kp_objects_below(&objects, folder, wanted, files)) {
        status = KP_FAIL_MEMORY(error);
    }
    free((void *)objects.items);
    return status;
}

static ssize_t read_stream(void *cookie, char *bytes, size_t size) {
    kp_lake_storage *storage = cookie;
    const uint64_t start = KP_MIN(storage->offset, storage->input.size);
    size = (size_t)KP_MIN((uint64_t)size, storage->input.size - start);
    kp_error cause;
    errno = EIO; /* for a file that has changed */
    if (kp_read_at(&storage->reader, &storage->input, start, bytes, size, &cause) != KP_OK) {
        return -1;
    }
    storage->offset += size;
    return (ssize_t)size;
}

static int seek_stream(void *cookie, off64_t *offset, int whence) {
    kp_lake_storage *storage = cookie;
    const uint64_t base = whence == SEEK_CUR ? storage->offset : storage->input.size;
    *offset += whence == SEEK_SET ? 0 : (off64_t)base;
    storage->offset = (uint64_t)*offset;
    return *offset < 0 ? -1 : 0;
}

static kp_status open_stream(kp_lake_storage *storage, const char *address, kp_error *error) {
    kp_source *source = storage->source;
    storage->spool = (kp_spool){.folder = source->setup.temp_dir, .descriptor = -1};
    storage->offset = 0;
    /* Until the log is read, the source has no files of its own. */
    source->files = source->addresses = &address;
    const kp_status status =
        kp_file_input(source, 0, (kp_access){0}, &storage->spool, &storage->input, error);
    source->files = source->addresses = NULL;
    const cookie_io_functions_t methods = {.read = read_stream, .seek = seek_stream};
    storage->stream = status == KP_OK ? fopencookie(storage, "r", methods) : NULL;
    if (storage->stream == NULL) {
        kp_spool_close(&storage->spool);
        return status != KP_OK ? status : KP_FAIL_MEMORY(error);
    }
    return KP_OK;
}

static void close_file(kp_lake_storage *storage) {
    if (storage->stream != NULL) {
        (void)fclose(storage->stream);
        kp_input_reader_close(&storage->reader);
        kp_spool_close(&storage->spool);
    }
    storage->stream = NULL;
    storage->address = NULL;
}

kp_status kp_lake_storage_open(kp_lake_storage *storage, const char *address, kp_error *error) {
    KP_TRY(kp_source_poll(storage->source, error));
    if (!kp_string_equal(address, storage->address)) {
        close_file(storage);
        KP_TRY(kp_lake_admit(storage, address, error));
        KP_TRY(open_stream(storage, address, error));
        storage->address = address;
    }
    return fseeko(storage->stream, 0, SEEK_SET) == 0
               ? KP_OK
               : KP_FAIL_ERRNO(error, "can't read %s", address);
}

void kp_lake_storage_close(kp_lake_storage *storage) {
    close_file(storage);
    kp_arena_free(&storage->arena);
}

#include "formats/lake/storage.h"

#include "model/address.h"
#include "model/location.h"
#include "source/objects/listing.h"
#include "source/objects/object.h"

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
    /* That would be read as standard input. */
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

kp_status kp_lake_protect(const kp_lake_storage *storage, const char *address, kp_error *error) {
    if (!kp_is_url(address)) {
        address = kp_arena_string(&storage->source->arena, address);
        KP_TRY_ALLOC(address != NULL && KP_PUSH(storage->source->side_files, address), error);
    }
    return KP_OK;
}

static ssize_t read_stream(void *cookie, char *bytes, size_t size) {
    kp_lake_storage *storage = cookie;
    const uint64_t start = KP_MIN(storage->offset, storage->input.size);
    size = (size_t)KP_MIN((uint64_t)size, storage->input.size - start);
    if (size > 0 && kp_read_at(&storage->reader, &storage->input, start, bytes, size,
                               &storage->failure) != KP_OK) {
        return -1;
    }
    storage->offset += size;
    return (ssize_t)size;
}

static void close_file(kp_lake_storage *storage) {
    if (storage->stream != NULL) {
        (void)fclose(storage->stream);
    }
    kp_input_reader_close(&storage->reader);
    storage->stream = NULL;
}

kp_status kp_lake_storage_open(kp_lake_storage *storage, const char *const *addresses, size_t count,
                               size_t index, kp_error *error) {
    close_file(storage);
    KP_TRY(kp_source_poll(storage->source, error));
    KP_TRY(kp_lake_protect(storage, addresses[index], error));
    KP_TRY(kp_listed_input(storage->source, (kp_file_list){addresses, count, false}, index,
                           &storage->input, error));
    storage->offset = 0;
    storage->stream = fopencookie(storage, "r", (cookie_io_functions_t){.read = read_stream});
    KP_TRY_ALLOC(storage->stream, error);
    return KP_OK;
}

kp_status kp_lake_stream_status(const kp_lake_storage *storage, kp_error *error) {
    if (!ferror(storage->stream)) {
        return KP_OK;
    }
    *error = storage->failure;
    return error->status;
}

void kp_lake_storage_close(kp_lake_storage *storage) {
    close_file(storage);
    kp_arena_free(&storage->arena);
}

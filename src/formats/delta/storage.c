#include "formats/delta/storage.h"

#include "model/address.h"
#include "model/location.h"
#include "source/file_input.h"
#include "source/partitions.h"

#include <errno.h>

/* Hadoop writes file:/a and s3a://b, where others write file:///a and s3://b. */
static const char *absolute_address(kp_delta_storage *storage, const char *path) {
    if (strncmp(path, "s3a://", strlen("s3a://")) == 0 ||
        strncmp(path, "s3n://", strlen("s3n://")) == 0) {
        return kp_arena_printf(&storage->arena, "s3%s", strchr(path, ':'));
    }
    if (strncmp(path, "file:///", strlen("file:///")) == 0) {
        path += strlen("file://");
    } else if (strncmp(path, "file:/", strlen("file:/")) == 0 && !kp_is_url(path)) {
        path += strlen("file:");
    }
    const size_t size = storage->resolved != NULL ? strlen(storage->resolved) : 0;
    if (size > 0 && strncmp(path, storage->resolved, size) == 0 && path[size] == '/') {
        return kp_arena_printf(&storage->arena, "%s%s", storage->folder, path + size);
    }
    return path;
}

kp_status kp_delta_address(kp_delta_storage *storage, const char *base, kp_text reference,
                           const char **address, kp_error *error) {
    if (reference.size == 0) {
        return KP_DELTA_DAMAGED(error, "%s", "its log names a file with no path");
    }
    const kp_text path = kp_percent_decode(reference, &storage->arena);
    KP_TRY_ALLOC(path.data, error);
    if (strlen(path.data) < path.size) {
        return KP_DELTA_DAMAGED(error, "%s", "a path in its log holds a zero byte");
    }
    const bool is_absolute = reference.data[0] == '/' || kp_is_url(reference.data) ||
                             strncmp(reference.data, "file:/", strlen("file:/")) == 0;
    *address = is_absolute ? absolute_address(storage, path.data)
                           : kp_arena_printf(&storage->arena, "%s/%s", base, path.data);
    KP_TRY_ALLOC(*address, error);
    return KP_OK;
}

kp_status kp_delta_admit(const kp_delta_storage *storage, const char *address, kp_error *error) {
    const bool is_in_s3 = kp_is_s3(storage->folder);
    if (is_in_s3 ? kp_is_s3(address) : !kp_is_url(address)) {
        return kp_address_vet(address, &storage->source->arena, error);
    }
    /* No more of a URL is repeated, since it may hold a secret. */
    const bool is_url = kp_is_url(address);
    return KP_FAIL(error, KP_ERROR_DATA,
                   "it is %s, but its log names a file in %.*s://; copy the table whole, as a deep "
                   "clone does",
                   is_in_s3 ? "in S3" : "on a disk", is_url ? (int)strcspn(address, ":") : INT_MAX,
                   is_url ? address : "file");
}

static ssize_t read_stream(void *cookie, char *bytes, size_t size) {
    kp_delta_storage *storage = cookie;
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
    kp_delta_storage *storage = cookie;
    const uint64_t base = whence == SEEK_CUR ? storage->offset : storage->input.size;
    *offset += whence == SEEK_SET ? 0 : (off64_t)base;
    storage->offset = (uint64_t)*offset;
    return *offset < 0 ? -1 : 0;
}

static kp_status open_stream(kp_delta_storage *storage, const char *address, kp_error *error) {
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

static void close_file(kp_delta_storage *storage) {
    if (storage->stream != NULL) {
        (void)fclose(storage->stream);
        kp_input_reader_close(&storage->reader);
        kp_spool_close(&storage->spool);
    }
    storage->stream = NULL;
    storage->address = NULL;
}

kp_status kp_delta_storage_open(kp_delta_storage *storage, const char *address, kp_error *error) {
    KP_TRY(kp_source_poll(storage->source, error));
    if (!kp_string_equal(address, storage->address)) {
        close_file(storage);
        KP_TRY(kp_delta_admit(storage, address, error));
        KP_TRY(open_stream(storage, address, error));
        storage->address = address;
    }
    return fseeko(storage->stream, 0, SEEK_SET) == 0
               ? KP_OK
               : KP_FAIL_ERRNO(error, "can't read %s", address);
}

void kp_delta_storage_close(kp_delta_storage *storage) {
    close_file(storage);
    kp_arena_free(&storage->arena);
}

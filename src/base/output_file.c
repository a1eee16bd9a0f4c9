#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static void release(kp_output_file *file) {
    free(file->draft);
    free(file->target);
    *file = (kp_output_file){0};
}

static kp_status create_draft(kp_output_file *file, const char *path, const struct stat *existing,
                              kp_error *error) {
    /* Through a symbolic link, the file is replaced and the link stays. */
    file->target = existing != NULL ? realpath(path, NULL) : strdup(path);
    uint32_t tag = 0;
    if (file->target == NULL || getrandom(&tag, sizeof tag, 0) < 0) {
        return KP_FAIL_ERRNO(error, "can't write %s", path);
    }
    if (asprintf(&file->draft, "%s.%08" PRIx32 ".part", file->target, tag) < 0) {
        file->draft = NULL;
        return KP_FAIL_MEMORY(error);
    }
    const mode_t mode = existing != NULL ? (existing->st_mode & 0777) | S_IWUSR : 0666;
    const int descriptor = open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0) {
        return errno == ENOENT ? KP_FAIL(error, KP_ERROR_SYSTEM,
                                         "can't write %s: create its folder first", path)
                               : KP_FAIL_ERRNO(error, "can't write %s", path);
    }
    close(descriptor);
    return KP_OK;
}

kp_status kp_output_file_begin(kp_output_file *file, const char *path, kp_error *error) {
    *file = (kp_output_file){0};
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    if (exists && S_ISDIR(existing.st_mode)) {
        return KP_FAIL(error, KP_ERROR_USAGE, "can't write %s: it is a folder; name a file", path);
    }
    if (exists && !S_ISREG(existing.st_mode)) {
        file->draft = strdup(path);
        return file->draft != NULL ? KP_OK : KP_FAIL_MEMORY(error);
    }
    const kp_status status = create_draft(file, path, exists ? &existing : NULL, error);
    if (status != KP_OK) {
        release(file);
    }
    return status;
}

kp_status kp_output_file_finish(kp_output_file *file, kp_status written, kp_error *error) {
    if (file->target != NULL) {
        if (written == KP_OK && rename(file->draft, file->target) != 0) {
            written = KP_FAIL_ERRNO(error, "can't write %s", file->target);
        }
        if (written != KP_OK) {
            unlink(file->draft);
        }
    }
    release(file);
    return written;
}

#include "io/output_file.h"

#include "base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void release(kp_output_file *file) {
    free(file->draft);
    free(file->target);
    free(file->name);
    *file = (kp_output_file){0};
}

static int open_unnamed(char *target, mode_t mode) {
    char *slash = strrchr(target, '/');
    if (slash == NULL) {
        return open(".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    }
    *slash = '\0';
    const int descriptor =
        open(slash == target ? "/" : target, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    *slash = '/';
    return descriptor;
}

static kp_status create_draft(kp_output_file *file, const char *path, const struct stat *existing,
                              kp_error *error) {
    /* Through a symbolic link, the file is replaced and the link stays. */
    file->target = existing != NULL ? realpath(path, NULL) : strdup(path);
    if (file->target == NULL) {
        return KP_FAIL_ERRNO(error, "can't write %s", path);
    }
    const size_t size = strlen(file->target) + 32;
    file->name = malloc(size);
    file->draft = malloc(size);
    KP_TRY_ALLOC(file->name != NULL && file->draft != NULL, error);
    (void)snprintf(file->name, size, "%s.%08" PRIx32 ".part", file->target, (uint32_t)kp_random());
    const mode_t mode = existing != NULL ? (existing->st_mode & 0777) | S_IWUSR : 0666;
    file->descriptor = open_unnamed(file->target, mode);
    file->has_name = file->descriptor < 0;
    if (file->has_name) {
        file->descriptor = open(file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (file->descriptor < 0) {
        return errno == ENOENT ? KP_FAIL(error, KP_ERROR_SYSTEM,
                                         "can't write %s: create its folder first", path)
                               : KP_FAIL_ERRNO(error, "can't write %s", path);
    }
    (void)snprintf(file->draft, size, "/proc/self/fd/%d", file->descriptor);
    return KP_OK;
}

static bool put_in_place(kp_output_file *file) {
    if (!file->is_cache && fdatasync(file->descriptor) != 0) {
        return false;
    }
    file->has_name = file->has_name ||
                     linkat(AT_FDCWD, file->draft, AT_FDCWD, file->name, AT_SYMLINK_FOLLOW) == 0;
    return file->has_name && rename(file->name, file->target) == 0;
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
        if (written == KP_OK && !put_in_place(file)) {
            written = KP_FAIL_ERRNO(error, "can't write %s", file->target);
        }
        if (written != KP_OK && file->has_name) {
            unlink(file->name);
        }
        close(file->descriptor);
    }
    release(file);
    return written;
}

#include "io/roots.h"

#include "io/zip_paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_within(const char *resolved, const char *root) {
    const size_t size = strlen(root);
    return size > 0 && strncmp(resolved, root, size) == 0 &&
           (size == 1 || resolved[size] == '/' || resolved[size] == '\0');
}

static bool holds(kp_roots roots, const char *resolved) {
    while (*roots != NULL && !is_within(resolved, *roots)) {
        roots++;
    }
    return *roots != NULL;
}

kp_roots kp_roots_resolve(kp_roots given, kp_arena *arena) {
    size_t count = 0;
    while (given[count] != NULL) {
        count++;
    }
    const char **roots = KP_NEW(arena, const char *, count + 1);
    for (size_t index = 0; roots != NULL && index < count; index++) {
        char path[PATH_MAX];
        roots[index] = realpath(given[index], path) != NULL ? kp_arena_string(arena, path) : "";
        if (roots[index] == NULL) {
            return NULL;
        }
    }
    return roots;
}

static kp_status resolve(kp_roots roots, const char *path, char resolved[PATH_MAX],
                         kp_error *error) {
    /* The URL is not repeated, since it may hold a secret. */
    if (path[0] != '/' && strstr(path, "://") != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a URL is outside the data roots; copy the data into one, or check it with "
                       "the command");
    }
    /* On failure, realpath leaves here the part that it could follow. */
    resolved[0] = '\0';
    const int cause = realpath(path, resolved) != NULL ? 0 : errno;
    if (strcmp(path, "-") == 0 || !holds(roots, resolved)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s leads outside the data roots; move the data into one, or add its "
                       "folder with --data-root",
                       path);
    }
    struct stat facts;
    errno = cause;
    if (cause != 0 || stat(resolved, &facts) != 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", path);
    }
    if (!S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode)) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s is a pipe or a device; name a plain file", path);
    }
    return KP_OK;
}

kp_status kp_roots_admit(kp_roots roots, const char *path, kp_error *error) {
    char resolved[PATH_MAX];
    char archive[PATH_MAX];
    return roots != NULL ? resolve(roots, kp_file_holding(path, archive), resolved, error) : KP_OK;
}

static void close_quietly(int descriptor) {
    const int cause = errno;
    close(descriptor);
    errno = cause;
}

/* O_PATH neither waits on a pipe nor wakes a device, and closing it drops no lock. */
static int hold(int folder, const char *name, bool is_folder) {
    const int held =
        openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC | (is_folder ? O_DIRECTORY : 0));
    struct stat facts;
    if (held < 0 || is_folder || (fstat(held, &facts) == 0 && S_ISREG(facts.st_mode))) {
        return held;
    }
    close(held);
    errno = ENOTSUP;
    return -1;
}

static kp_pin pin_of(int descriptor) {
    kp_pin pin = {.descriptor = descriptor};
    (void)snprintf(pin.path, sizeof pin.path, KP_DESCRIPTORS "%d", descriptor);
    return pin;
}

/* openat2 does this in one call, but older kernels and many sandboxes refuse it. */
static kp_status descend(char *resolved, bool is_folder, const char *path, kp_pin *pin,
                         kp_error *error) {
    int held = hold(AT_FDCWD, "/", true);
    for (char *rest = resolved + 1; held >= 0 && rest != NULL && *rest != '\0';) {
        const char *name = strsep(&rest, "/");
        const int folder = held;
        held = hold(folder, name, is_folder || rest != NULL);
        close_quietly(folder);
    }
    if (held < 0) {
        return errno == ENOTSUP ? KP_FAIL(error, KP_ERROR_USAGE,
                                          "%s is not a plain file; name one that is", path)
                                : KP_FAIL_ERRNO(error, "can't read %s", path);
    }
    *pin = pin_of(held);
    return KP_OK;
}

static kp_status pin_file(kp_roots roots, const char *path, kp_pin *pin, kp_error *error) {
    char resolved[PATH_MAX];
    KP_TRY(resolve(roots, path, resolved, error));
    return descend(resolved, false, path, pin, error);
}

kp_status kp_roots_pin_folder(kp_roots roots, const char *path, kp_pin *pin, kp_error *error) {
    char resolved[PATH_MAX];
    KP_TRY(resolve(roots, path, resolved, error));
    return descend(resolved, true, path, pin, error);
}

kp_status kp_roots_pin_parent(kp_roots roots, const char *path, kp_pin *pin,
                              char name[NAME_MAX + 1], kp_error *error) {
    char resolved[PATH_MAX];
    KP_TRY(resolve(roots, path, resolved, error));
    char *last = strrchr(resolved, '/') + 1;
    (void)snprintf(name, NAME_MAX + 1, "%s", last);
    *last = '\0';
    return descend(resolved, true, path, pin, error);
}

/* Takes the pin. */
static int reopen(kp_pin pin, int flags) {
    const int descriptor = open(pin.path, flags);
    close_quietly(pin.descriptor);
    return descriptor;
}

kp_status kp_roots_open(kp_roots roots, const char *path, int *descriptor, kp_error *error) {
    if (roots == NULL) {
        *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    } else {
        kp_pin pin;
        KP_TRY(pin_file(roots, path, &pin, error));
        *descriptor = reopen(pin, O_RDONLY | O_CLOEXEC);
    }
    return *descriptor >= 0 ? KP_OK : KP_FAIL_ERRNO(error, "can't read %s", path);
}

kp_status kp_roots_open_stream(kp_roots roots, const char *path, FILE **stream, kp_error *error) {
    int descriptor = -1;
    KP_TRY(kp_roots_open(roots, path, &descriptor, error));
    *stream = fdopen(descriptor, "r");
    if (*stream == NULL) {
        close(descriptor);
        return KP_FAIL_MEMORY(error);
    }
    return KP_OK;
}

int kp_open_plain(const char *path, int flags) {
    const int held = hold(AT_FDCWD, path, false);
    return held >= 0 ? reopen(pin_of(held), flags & ~(O_NOFOLLOW | O_CREAT)) : -1;
}

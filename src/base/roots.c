#include "base/roots.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool holds(kp_roots roots, const char *resolved) {
    for (size_t index = 0; roots[index] != NULL; index++) {
        char root[PATH_MAX];
        const size_t size = realpath(roots[index], root) != NULL ? strlen(root) : 0;
        if (size > 0 && strncmp(resolved, root, size) == 0 &&
            (size == 1 || resolved[size] == '/' || resolved[size] == '\0')) {
            return true;
        }
    }
    return false;
}

kp_status kp_roots_admit(kp_roots roots, const char *path, kp_error *error) {
    if (roots == NULL) {
        return KP_OK;
    }
    /* The URL is not repeated, since it may hold a secret. */
    if (path[0] != '/' && strstr(path, "://") != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a URL is outside the data roots; copy the data into one, or check it with "
                       "the command");
    }
    /* On failure, realpath leaves here the part that it could follow. */
    char resolved[PATH_MAX] = "";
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

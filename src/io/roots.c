#include "io/roots.h"

#include "io/zip_paths.h"

#include "io/url.h"

#include <ctype.h>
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

/* ---- URLs ---- */

/* Some servers end a name at a semicolon or a zero byte, trim it, or take a backslash for a slash.
 */
static bool has_dots_for_a_name(kp_text path) {
    bool has_dot = false;
    bool has_other = false;
    for (size_t at = 0; at <= path.size; at++) {
        const int byte = at < path.size ? (unsigned char)path.data[at] : '/';
        const bool ends_name = strchr("/\\;", byte) != NULL;
        if (ends_name && has_dot && !has_other) {
            return true;
        }
        has_dot = !ends_name && (has_dot || byte == '.');
        has_other = !ends_name && (has_other || (byte != '.' && !isspace(byte)));
    }
    return false;
}

/* A proxy and the server behind it may each decode it. Out of memory, it may climb. */
static bool may_climb(kp_text path, kp_arena *arena) {
    enum { MOST_DECODINGS = 4 };
    for (size_t round = 0; round < MOST_DECODINGS && path.data != NULL; round++) {
        const kp_text decoded = kp_percent_decode(path, arena);
        if (decoded.data != NULL && decoded.size == path.size) {
            return has_dots_for_a_name(path);
        }
        path = decoded;
    }
    return true;
}

static void add_web_url(kp_buffer *out, const char *url, const char *path, kp_arena *arena) {
    for (const char *at = url; at < path; at++) {
        kp_buffer_add_byte(out, (char)tolower((unsigned char)*at));
    }
    const char *server = kp_buffer_string(out);
    const char *usual_port = tolower((unsigned char)url[strlen("http")]) == 's' ? ":443" : ":80";
    out->size -= server != NULL && kp_ends_with(server, usual_port) ? strlen(usual_port) : 0;
    for (size_t size = 0; *path == '/'; path += 1 + size) {
        size = strcspn(path + 1, "/");
        const kp_text name = kp_percent_decode((kp_text){path + 1, size}, arena);
        out->failed |= name.data == NULL;
        kp_buffer_add_byte(out, '/');
        kp_url_add_escaped(out, name, "");
    }
}

/* One spelling for each place in S3 or on the web, without a login or a query. It is empty for any
 * other URL, and for one that may lead elsewhere than it seems to. NULL when out of memory. */
static const char *resolve_url(const char *url, kp_arena *arena) {
    const bool is_in_s3 = kp_url_is_in_s3(url);
    url = is_in_s3 ? url : kp_url_is_on_web(url) ? kp_url_shown(url, arena) : "://";
    if (url == NULL) {
        return NULL;
    }
    const char *host = strstr(url, "://") + strlen("://");
    const char *path = host + strcspn(host, "/");
    if (path == host || may_climb(kp_text_of(host), arena)) {
        return "";
    }
    kp_buffer resolved = {0};
    if (is_in_s3) {
        kp_buffer_printf(&resolved, "s3://%s", host);
    } else {
        add_web_url(&resolved, url, path, arena);
    }
    while (!resolved.failed && resolved.data[resolved.size - 1] == '/') {
        resolved.size--;
    }
    return kp_arena_take(arena, &resolved);
}

static kp_status refuse_url(kp_error *error) {
    /* It is not repeated, since it may hold a secret. */
    return KP_FAIL(error, KP_ERROR_USAGE,
                   "the URL is outside the data roots, or has dots for a folder's name; add its "
                   "folder with --data-root");
}

static kp_status admit_url(kp_roots roots, const char *url, kp_error *error) {
    kp_arena arena = {0};
    const char *resolved = resolve_url(url, &arena);
    const kp_status status = resolved == NULL         ? KP_FAIL_MEMORY(error)
                             : holds(roots, resolved) ? KP_OK
                                                      : refuse_url(error);
    kp_arena_free(&arena);
    return status;
}

/* A login or a query would be shown, and a pattern would reach beside it. */
static const char *resolve_url_root(const char *url, kp_arena *arena) {
    const char *host = strstr(url, "://") + strlen("://");
    return strpbrk(host, kp_url_is_in_s3(url) ? "?*[{\\" : "?#") != NULL ||
                   strcspn(host, "@") < strcspn(host, "/")
               ? ""
               : resolve_url(url, arena);
}

/* ---- Paths ---- */

kp_roots kp_roots_resolve(kp_roots given, kp_arena *arena) {
    size_t count = 0;
    while (given[count] != NULL) {
        count++;
    }
    const char **roots = KP_NEW(arena, const char *, count + 1);
    for (size_t index = 0; roots != NULL && index < count; index++) {
        char path[PATH_MAX];
        roots[index] = kp_is_url(given[index]) ? resolve_url_root(given[index], arena)
                       : realpath(given[index], path) != NULL ? kp_arena_string(arena, path)
                                                              : "";
        if (roots[index] == NULL) {
            return NULL;
        }
    }
    return roots;
}

static kp_status resolve(kp_roots roots, const char *path, char resolved[PATH_MAX],
                         kp_error *error) {
    if (path[0] != '/' && strstr(path, "://") != NULL) {
        return refuse_url(error);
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
    return roots == NULL     ? KP_OK
           : kp_is_url(path) ? admit_url(roots, path, error)
                             : resolve(roots, kp_file_holding(path, archive), resolved, error);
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

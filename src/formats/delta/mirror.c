#include "formats/delta/mirror.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_SIZE = 16 << 20, OPEN_FOLDERS = 16 };

static kp_status fail(const kp_source *source, const char *file, kp_error *error) {
    return KP_FAIL_ERRNO(error, "can't copy %s to %s (--temp-dir names another folder)", file,
                         source->setup.temp_dir);
}

kp_status kp_delta_mirror_make(kp_source *source, kp_delta_mirror *mirror, kp_error *error) {
    char parent[PATH_MAX];
    if (realpath(source->setup.temp_dir, parent) == NULL) {
        return fail(source, source->title, error);
    }
    char *name = kp_arena_printf(&source->arena, "%s/keyproof-XXXXXX", parent);
    KP_TRY_ALLOC(name, error);
    mirror->folder = mkdtemp(name);
    return mirror->folder != NULL ? KP_OK : fail(source, source->title, error);
}

static bool make_parent(const char *place) {
    char parent[PATH_MAX];
    (void)snprintf(parent, sizeof parent, "%.*s", (int)(strrchr(place, '/') - place), place);
    return mkdir(parent, S_IRWXU) == 0 || errno == EEXIST ||
           (errno == ENOENT && make_parent(parent) && mkdir(parent, S_IRWXU) == 0);
}

static kp_status pour(const kp_source *source, const char *file, int input, int output,
                      kp_error *error) {
    for (ssize_t sent = 1; sent > 0;) {
        KP_TRY(kp_source_poll(source, error));
        sent = TEMP_FAILURE_RETRY(sendfile(output, input, NULL, PIECE_SIZE));
        if (sent < 0) {
            return fail(source, file, error);
        }
    }
    return KP_OK;
}

kp_status kp_delta_mirror_copy(const kp_source *source, const char *file, const char *place,
                               kp_error *error) {
    int input = -1;
    KP_TRY(kp_roots_open(source->setup.roots, file, &input, error));
    const int output =
        make_parent(place) ? open(place, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR) : -1;
    const kp_status status =
        output >= 0 ? pour(source, file, input, output, error) : fail(source, file, error);
    if (output >= 0) {
        close(output);
    }
    close(input);
    return status;
}

/* A new descriptor has the lowest free number, so this leaves half of them for other work. */
static bool can_spare(int descriptor) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)descriptor < limit.rlim_cur / 2;
}

kp_status kp_delta_mirror_link(const kp_source *source, kp_delta_mirror *mirror, const char *file,
                               const char *place, kp_error *error) {
    kp_pin pin;
    KP_TRY(kp_roots_pin_file(source->setup.roots, file, &pin, error));
    if (!can_spare(pin.descriptor) || !KP_PUSH(mirror->pins, pin.descriptor)) {
        close(pin.descriptor);
        return kp_delta_mirror_copy(source, file, place, error);
    }
    return make_parent(place) && symlink(pin.path, place) == 0 ? KP_OK : fail(source, file, error);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

void kp_delta_mirror_remove(kp_delta_mirror *mirror) {
    if (mirror->folder != NULL) {
        (void)nftw(mirror->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    for (size_t index = 0; index < mirror->pins.count; index++) {
        close(mirror->pins.items[index]);
    }
    free(mirror->pins.items);
}

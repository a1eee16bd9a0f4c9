#include "source/file_input.h"

#include "base/memory.h"
#include "model/location.h"
#include "source/files.h"
#include "source/objects/object.h"

#include <unistd.h>

static bool is_plain(int descriptor, struct stat *state) {
    char start[KP_MAGIC_SIZE] = {0};
    return fstat(descriptor, state) == 0 && S_ISREG(state->st_mode) &&
           pread(descriptor, start, sizeof start, 0) >= 0 && !kp_is_packed(start);
}

kp_status kp_file_input(kp_source *source, size_t file, kp_access access, kp_spool *spool,
                        kp_input *input, kp_error *error) {
    const char *path = source->files[file];
    const char *name = kp_file_name(source, file);
    if (kp_is_url(path) && access.is_in_ranges) {
        return kp_object_input(source, file, input, error);
    }
    /* A table may have a million such files, so only a name that says so makes one packed. */
    struct stat state;
    if (access.is_in_ranges && source->setup.roots == NULL && !kp_is_named_packed(path) &&
        strcmp(path, "-") != 0 && stat(path, &state) == 0 && S_ISREG(state.st_mode)) {
        *input = kp_input_of_file(path, name, NULL, &state);
        return KP_OK;
    }
    const uint64_t start = spool->size;
    spool->memory_limit = kp_memory_for_reading(source->setup.memory_limit);
    kp_status status = KP_OK;
    if (kp_is_url(path)) {
        status = kp_download(source, file, access.encoding, spool, error);
    } else if (strcmp(path, "-") == 0) {
        status = kp_spool_add_file(spool, STDIN_FILENO, name, access.encoding, error);
    } else {
        int descriptor = -1;
        KP_TRY(kp_roots_open(source->setup.roots, path, &descriptor, error));
        if (!access.is_copied && access.encoding == NULL && is_plain(descriptor, &state)) {
            close(descriptor);
            *input = kp_input_of_file(path, name, source->setup.roots, &state);
            return KP_OK;
        }
        status = kp_spool_add_file(spool, descriptor, name, access.encoding, error);
        close(descriptor);
    }
    *input = kp_spool_since(spool, start, name);
    return status;
}

#include "source/file_input.h"

#include "base/memory.h"
#include "model/location.h"
#include "source/archives.h"
#include "source/files.h"
#include "source/foreign.h"
#include "source/objects/object.h"

#include <unistd.h>

static bool is_plain(int descriptor, struct stat *state) {
    char start[KP_MAGIC_SIZE] = {0};
    return fstat(descriptor, state) == 0 && S_ISREG(state->st_mode) &&
           pread(descriptor, start, sizeof start, 0) >= 0 && !kp_is_packed(start);
}

static kp_status copy_member(const kp_source *source, const char *path, const char *encoding,
                             kp_spool *spool, kp_error *error) {
    kp_stream stream;
    KP_TRY(kp_member_start(source, path, &stream, error));
    const kp_status status = kp_spool_add(spool, stream, path, encoding, error);
    kp_zip_finish(stream);
    return status;
}

/* Leaves `input` as it is when the file goes to the spool. */
static kp_status open_local(const kp_source *source, size_t file, kp_access access, kp_spool *spool,
                            kp_input *input, kp_error *error) {
    const char *path = source->files[file];
    const char *name = kp_file_name(source, file);
    const bool is_standard = strcmp(path, "-") == 0;
    int descriptor = STDIN_FILENO;
    kp_text taken = {0};
    if (!kp_archive_give_back(source, path, &descriptor, &taken) && !is_standard) {
        KP_TRY(kp_roots_open(source->setup.roots, path, &descriptor, error));
    }
    struct stat state;
    kp_status status = KP_OK;
    if (!is_standard && access.encoding == NULL && is_plain(descriptor, &state)) {
        *input = kp_input_of_file(path, name, source->setup.roots, &state);
    } else {
        status = kp_spool_add_file(spool, descriptor, taken, name, access.encoding, error);
    }
    if (!is_standard) {
        close(descriptor);
    }
    return status;
}

/* A table may have a million such files, so only a name that says so makes one packed. */
bool kp_plain_file_input(const kp_source *source, size_t file, kp_input *input) {
    const char *path = source->files[file];
    struct stat state;
    const bool is_found = source->setup.roots == NULL && !kp_is_url(path) &&
                          !kp_is_named_packed(path) && kp_archive_holding(source, path) == NULL &&
                          strcmp(path, "-") != 0 && stat(path, &state) == 0 &&
                          S_ISREG(state.st_mode);
    if (is_found) {
        *input = kp_input_of_file(path, path, NULL, &state);
    }
    return is_found;
}

kp_status kp_file_input(kp_source *source, size_t file, kp_access access, kp_spool *spool,
                        kp_input *input, kp_error *error) {
    const char *path = source->files[file];
    const char *name = kp_file_name(source, file);
    const bool is_member = kp_archive_holding(source, path) != NULL;
    if (kp_is_fetched(source, path) && access.is_in_ranges) {
        return kp_object_input(source, file, input, error);
    }
    if (access.is_in_ranges && kp_plain_file_input(source, file, input)) {
        return KP_OK;
    }
    const uint64_t start = spool->size;
    spool->memory_limit = kp_memory_for_reading(source->setup.memory_limit);
    spool->may_use_thread = source->setup.threads > 1;
    kp_input found = {0};
    KP_TRY(is_member         ? copy_member(source, path, access.encoding, spool, error)
           : kp_is_url(path) ? kp_download(source, file, access.encoding, spool, error)
                             : open_local(source, file, access, spool, &found, error));
    *input = found.methods != NULL ? found : kp_spool_since(spool, start, name);
    return kp_refuse_foreign_input(input, error);
}

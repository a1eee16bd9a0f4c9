/* Files are read with pread and never mapped: a mapped file that shrinks kills the process. */
#include "io/input.h"

#include <errno.h>
#include <unistd.h>

enum { LEAST_FILE_READ = 8 << 10 };

static kp_status read_descriptor(const kp_input *input, int descriptor, uint64_t offset,
                                 char *bytes, size_t size, kp_error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = TEMP_FAILURE_RETRY(
            pread(descriptor, bytes + done, size - done, (off_t)(offset + done)));
        if (got == 0) {
            return KP_FAIL_CHANGED(error, input->name);
        }
        if (got < 0) {
            return KP_FAIL_ERRNO(error, "can't read %s", input->name);
        }
        done += (size_t)got;
    }
    return KP_OK;
}

static bool is_unchanged(const kp_input *input, const struct stat *state) {
    return (uint64_t)state->st_size == input->size && state->st_ino == input->identity &&
           kp_is_same_time(state->st_mtim, input->modified);
}

static kp_status verify_descriptor(const kp_input *input, int descriptor, kp_error *error) {
    struct stat state;
    if (fstat(descriptor, &state) != 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", input->name);
    }
    return is_unchanged(input, &state) ? KP_OK : KP_FAIL_CHANGED(error, input->name);
}

static kp_status open_file(const kp_input *input, int *descriptor, kp_error *error) {
    KP_TRY(kp_roots_open(input->owner, input->path, descriptor, error));
    const kp_status status = verify_descriptor(input, *descriptor, error);
    if (status != KP_OK) {
        close(*descriptor);
    }
    return status;
}

static void close_file(int descriptor) {
    close(descriptor);
}

static kp_status verify_file(const kp_input *input, kp_error *error) {
    struct stat state;
    return stat(input->path, &state) == 0 && is_unchanged(input, &state)
               ? KP_OK
               : KP_FAIL_CHANGED(error, input->name);
}

kp_input kp_input_of_file(const char *path, const char *name, kp_roots roots,
                          const struct stat *state) {
    static const kp_input_methods methods = {open_file,   read_descriptor,   close_file,
                                             verify_file, verify_descriptor, NULL};
    return (kp_input){
        &methods,      name,           path, (uint64_t)state->st_size, LEAST_FILE_READ, roots,
        state->st_ino, state->st_mtim, 0};
}

kp_status kp_input_of_path(const char *path, kp_roots roots, kp_input *input, kp_error *error) {
    int descriptor = -1;
    struct stat state;
    KP_TRY(kp_roots_open(roots, path, &descriptor, error));
    const bool is_plain = fstat(descriptor, &state) == 0 && S_ISREG(state.st_mode);
    close(descriptor);
    if (!is_plain) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s is not a plain file; restore it", path);
    }
    *input = kp_input_of_file(path, path, roots, &state);
    return KP_OK;
}

static kp_status read_part(const kp_input *input, int descriptor, uint64_t offset, char *bytes,
                           size_t size, kp_error *error) {
    (void)descriptor;
    return read_descriptor(input, *(const int *)input->owner, input->identity + offset, bytes, size,
                           error);
}

kp_input kp_input_of_part(const int *descriptor, uint64_t offset, uint64_t size, const char *name) {
    static const kp_input_methods methods = {.read_at = read_part};
    return (kp_input){
        &methods,          name, .size = size, .least_read = LEAST_FILE_READ, .owner = descriptor,
        .identity = offset};
}

kp_status kp_input_expect(const kp_input *input, uint64_t offset, uint64_t size, kp_error *error) {
    return input->ahead > 0 ? input->methods->expect(input, offset, size, error) : KP_OK;
}

kp_status kp_input_verify(const kp_input *input, kp_error *error) {
    return input->methods->verify != NULL ? input->methods->verify(input, error) : KP_OK;
}

kp_status kp_read_at(kp_input_reader *reader, const kp_input *input, uint64_t offset, char *bytes,
                     size_t size, kp_error *error) {
    if (reader->input != input) {
        kp_input_reader_close(reader);
        KP_TRY(input->methods->open != NULL
                   ? input->methods->open(input, &reader->descriptor, error)
                   : KP_OK);
        reader->input = input;
    }
    return input->methods->read_at(input, reader->descriptor, offset, bytes, size, error);
}

kp_status kp_input_reader_verify(const kp_input_reader *reader, kp_error *error) {
    const kp_input *input = reader->input;
    return input != NULL && input->methods->verify_open != NULL
               ? input->methods->verify_open(input, reader->descriptor, error)
               : KP_OK;
}

void kp_input_reader_close(kp_input_reader *reader) {
    if (reader->input != NULL && reader->input->methods->close != NULL) {
        reader->input->methods->close(reader->descriptor);
    }
    reader->input = NULL;
}

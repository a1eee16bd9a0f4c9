#include "formats/text/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static kp_status examine(kp_text_file *file, int descriptor, const char *encoding, kp_spool *spool,
                         kp_error *error) {
    struct stat state;
    if (fstat(descriptor, &state) != 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", file->name);
    }
    char start[KP_MAGIC_SIZE] = {0};
    if (S_ISREG(state.st_mode) && encoding == NULL && strcmp(file->path, "-") != 0 &&
        pread(descriptor, start, sizeof start, 0) >= 0 && !kp_is_packed(start)) {
        file->size = (uint64_t)state.st_size;
        file->inode = state.st_ino;
        file->modified = state.st_mtim;
        return KP_OK;
    }
    file->spool = spool;
    file->spool_offset = spool->size;
    KP_TRY(kp_spool_add_file(spool, descriptor, file->name, encoding, error));
    file->size = spool->size - file->spool_offset;
    return KP_OK;
}

kp_status kp_text_file_init(kp_text_file *file, const char *path, kp_roots roots,
                            const char *encoding, kp_spool *spool, kp_error *error) {
    *file = (kp_text_file){.path = path, .name = path, .roots = roots};
    if (strcmp(path, "-") == 0) {
        file->name = "standard input";
        return examine(file, STDIN_FILENO, encoding, spool, error);
    }
    int descriptor = -1;
    KP_TRY(kp_roots_open(roots, path, &descriptor, error));
    const kp_status status = examine(file, descriptor, encoding, spool, error);
    close(descriptor);
    return status;
}

uint64_t kp_text_file_line(const kp_text_file *file, uint64_t line) {
    size_t low = 0;
    for (size_t high = file->folds.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (file->folds.items[middle].line <= line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? line - file->folds.items[low - 1].extra : line;
}

static kp_status switch_to(kp_file_reader *reader, const kp_text_file *file, kp_error *error) {
    kp_file_reader_close(reader);
    if (file->spool != NULL) {
        reader->descriptor = file->spool->descriptor;
    } else {
        KP_TRY(kp_roots_open(file->roots, file->path, &reader->descriptor, error));
    }
    reader->file = file;
    return KP_OK;
}

kp_status kp_file_reader_read(kp_file_reader *reader, const kp_text_file *file, uint64_t offset,
                              char *bytes, size_t size, kp_error *error) {
    if (reader->file != file) {
        KP_TRY(switch_to(reader, file, error));
    }
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(reader->descriptor, bytes + done, size - done,
                                  (off_t)(file->spool_offset + offset + done));
        if (got == 0) {
            return KP_FAIL_CHANGED(error, file->name);
        }
        if (got < 0 && errno != EINTR) {
            return KP_FAIL_ERRNO(error, "can't read %s", file->name);
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return KP_OK;
}

kp_status kp_file_reader_verify(const kp_file_reader *reader, kp_error *error) {
    const kp_text_file *file = reader->file;
    if (file == NULL || file->spool != NULL) {
        return KP_OK;
    }
    struct stat state;
    if (fstat(reader->descriptor, &state) != 0) {
        return KP_FAIL_ERRNO(error, "can't read %s", file->name);
    }
    const bool same = (uint64_t)state.st_size == file->size && state.st_ino == file->inode &&
                      kp_is_same_time(state.st_mtim, file->modified);
    return same ? KP_OK : KP_FAIL_CHANGED(error, file->name);
}

void kp_file_reader_close(kp_file_reader *reader) {
    if (reader->file != NULL && reader->file->spool == NULL) {
        close(reader->descriptor);
    }
    reader->file = NULL;
}

/* The bytes of a text file, as UTF-8 that can be read at any offset and more than once. */
#ifndef KP_FORMATS_TEXT_FILE_H
#define KP_FORMATS_TEXT_FILE_H

#include "base/vector.h"
#include "formats/text/decompress.h"
#include "formats/text/dialect.h"
#include "io/roots.h"

#include <time.h>

/* A few bytes can unpack to a row that would fill the disk. So a copy that swells, or whose line
 * goes on, is looked into at `size`, and whenever it has doubled. A failure ends it. */
typedef struct kp_spool_vet {
    kp_status (*look)(void *context, kp_error *error); /* or NULL */
    void *context;
    uint64_t size;
} kp_spool_vet;

/* One private file, with no name, for the copies of all inputs that can't be read in place. */
typedef struct kp_spool {
    const char *folder;
    int descriptor; /* -1 until it is needed */
    uint64_t size;
    kp_spool_vet vet;
} kp_spool;

/* From `line` on, a sheet's rows are `extra` fewer than the lines of its text. */
typedef struct kp_line_fold {
    uint64_t line;
    uint64_t extra;
} kp_line_fold;

typedef KP_VECTOR(kp_line_fold) kp_line_folds;

typedef struct kp_text_file {
    const char *path; /* "-" for standard input */
    const char *name; /* for messages */
    uint64_t size;

    const kp_spool *spool; /* NULL when the file is read in place */
    uint64_t spool_offset;
    kp_roots roots;
    uint64_t inode;
    struct timespec modified;
    kp_line_folds folds; /* the spool's owner frees them */

    /* Set by kp_prologue_read. */
    kp_dialect dialect;
    uint64_t rows_begin;
    uint64_t rows_end;
    uint64_t first_line; /* the one at `rows_begin`, from 1 */
} kp_text_file;

/* Notes the file's state, or copies it to the spool. `encoding` is NULL for UTF-8. */
KP_MUST_CHECK kp_status kp_text_file_init(kp_text_file *file, const char *path, kp_roots roots,
                                          const char *encoding, kp_spool *spool, kp_error *error);

/* The line as a user finds it: in a sheet, the row. */
uint64_t kp_text_file_line(const kp_text_file *file, uint64_t line);

static inline bool kp_is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Appends all that is left in `input` to the spool, unpacked and as UTF-8. */
KP_MUST_CHECK kp_status kp_spool_add(kp_spool *spool, kp_stream input, const char *name,
                                     const char *encoding, kp_error *error);

/* Likewise from a descriptor. A file that changes meanwhile is an error. */
KP_MUST_CHECK kp_status kp_spool_add_file(kp_spool *spool, int input, const char *name,
                                          const char *encoding, kp_error *error);

/* Appends bytes of the file `name` as they are. */
KP_MUST_CHECK kp_status kp_spool_append(kp_spool *spool, const char *bytes, size_t size,
                                        const char *name, kp_error *error);

void kp_spool_close(kp_spool *spool);

/* Keeps only the file that it last read open. A zeroed reader is ready for use. */
typedef struct kp_file_reader {
    const kp_text_file *file;
    int descriptor;
} kp_file_reader;

/* Reads exactly `size` bytes. */
KP_MUST_CHECK kp_status kp_file_reader_read(kp_file_reader *reader, const kp_text_file *file,
                                            uint64_t offset, char *bytes, size_t size,
                                            kp_error *error);

/* Fails when the file last read has changed since kp_text_file_init. Call it after reading, and
 * before trusting what was read. */
KP_MUST_CHECK kp_status kp_file_reader_verify(const kp_file_reader *reader, kp_error *error);

void kp_file_reader_close(kp_file_reader *reader);

#endif

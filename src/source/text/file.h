/* The bytes of a text file, as UTF-8 that can be read at any offset and more than once. */
#ifndef KP_SOURCE_TEXT_FILE_H
#define KP_SOURCE_TEXT_FILE_H

#include "base/error.h"
#include "source/text/dialect.h"

#include <time.h>

/* One private file, with no name, for the copies of all inputs that can't be read in place. */
typedef struct kp_spool {
    const char *folder;
    int descriptor; /* -1 until it is needed */
    uint64_t size;
} kp_spool;

typedef struct kp_text_file {
    const char *path; /* "-" for standard input */
    const char *name; /* for messages */
    uint64_t size;

    const kp_spool *spool; /* NULL when the file is read in place */
    uint64_t spool_offset;
    uint64_t inode;
    struct timespec modified;

    /* Set by kp_prologue_read. */
    kp_dialect dialect;
    uint64_t rows_begin;
    uint64_t rows_end;
    uint64_t first_line; /* the one at `rows_begin`, from 1 */
} kp_text_file;

/* Notes the file's state, or copies it to the spool. `encoding` is NULL for UTF-8. */
KP_MUST_CHECK kp_status kp_text_file_init(kp_text_file *file, const char *path,
                                          const char *encoding, kp_spool *spool, kp_error *error);

/* Appends all that is left in `input` to the spool, unpacked and as UTF-8. */
KP_MUST_CHECK kp_status kp_spool_add(kp_spool *spool, int input, const char *name,
                                     const char *encoding, kp_error *error);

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

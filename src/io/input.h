/* Bytes that can be read at any offset, more than once, and from several threads: a file, a part of
 * a temporary file, or an object on a server. */
#ifndef KP_IO_INPUT_H
#define KP_IO_INPUT_H

#include "io/roots.h"

#include <sys/stat.h>

typedef struct kp_input kp_input;

/* One thread holds an input by a descriptor. `open` and `close` may be NULL. */
typedef struct kp_input_methods {
    kp_status (*open)(const kp_input *input, int *descriptor, kp_error *error);
    /* Exactly `size` bytes, which lie within the input. */
    kp_status (*read_at)(const kp_input *input, int descriptor, uint64_t offset, char *bytes,
                         size_t size, kp_error *error);
    void (*close)(int descriptor);
    /* Fails when the bytes may not be those that were there at first. May be NULL. */
    kp_status (*verify)(const kp_input *input, kp_error *error);
    /* Likewise for the bytes that a descriptor reads, and cheap enough to follow each read. */
    kp_status (*verify_open)(const kp_input *input, int descriptor, kp_error *error);
    /* See kp_input_expect. NULL when the input has no `ahead`. */
    kp_status (*expect)(const kp_input *input, uint64_t offset, uint64_t size, kp_error *error);
} kp_input_methods;

/* It holds nothing open, so a source may have millions. */
struct kp_input {
    const kp_input_methods *methods;
    const char *name; /* for messages */
    const char *path;
    uint64_t size;
    size_t least_read; /* the bytes that cost little more than one byte does */

    const void *owner; /* a file's roots, or what else the methods need */
    uint64_t identity; /* a file's inode, or where a part starts */
    struct timespec modified;

    /* How many bytes are worth expecting before they are read, of all a source's inputs together;
     * 0 where reads don't wait. */
    size_t ahead;
};

/* Inputs hold up to this many times their `ahead` in memory. */
enum { KP_HELD_FOR_AHEAD = 3 };

/* Says that these bytes will soon be read, so that they can be on their way. */
KP_MUST_CHECK kp_status kp_input_expect(const kp_input *input, uint64_t offset, uint64_t size,
                                        kp_error *error);

static inline bool kp_is_same_time(struct timespec a, struct timespec b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* A regular file, as it is now. */
kp_input kp_input_of_file(const char *path, const char *name, kp_roots roots,
                          const struct stat *state);

/* Likewise of the one at this path, which must be within the roots. */
KP_MUST_CHECK kp_status kp_input_of_path(const char *path, kp_roots roots, kp_input *input,
                                         kp_error *error);

/* `size` bytes from `offset` in an open file that nobody else changes. */
kp_input kp_input_of_part(const int *descriptor, uint64_t offset, uint64_t size, const char *name);

/* Call it after reading, and before trusting what was read. */
KP_MUST_CHECK kp_status kp_input_verify(const kp_input *input, kp_error *error);

/* Keeps only the input that it last read open. A zeroed reader is ready for use. */
typedef struct kp_input_reader {
    const kp_input *input;
    int descriptor;
} kp_input_reader;

/* Reads exactly `size` bytes. An input that has fewer has changed, which is an error. */
KP_MUST_CHECK kp_status kp_read_at(kp_input_reader *reader, const kp_input *input, uint64_t offset,
                                   char *bytes, size_t size, kp_error *error);

/* Fails when the file that it has open has changed. Call it before trusting what was read. */
KP_MUST_CHECK kp_status kp_input_reader_verify(const kp_input_reader *reader, kp_error *error);

void kp_input_reader_close(kp_input_reader *reader);

#endif

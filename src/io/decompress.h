/* The bytes of a stream, unpacked if it is gzip or zstd. */
#ifndef KP_IO_DECOMPRESS_H
#define KP_IO_DECOMPRESS_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

enum { KP_MAGIC_SIZE = 4 };

/* `read` gives at most `capacity` bytes, and none only at the end. */
typedef struct kp_stream {
    kp_status (*read)(void *context, char *bytes, size_t capacity, size_t *got, kp_error *error);
    void *context;
} kp_stream;

typedef struct kp_decompressor kp_decompressor;

/* Whether a file that starts with these KP_MAGIC_SIZE bytes is packed. */
bool kp_is_packed(const char *start);

static inline bool kp_is_named_packed(const char *path) {
    return kp_ends_with(path, ".gz") || kp_ends_with(path, ".zst");
}

/* NULL when out of memory. */
kp_decompressor *kp_decompressor_new(kp_stream stream, const char *name);

/* `got` is 0 only at the end. A stream that is damaged or cut short is an error. */
KP_MUST_CHECK kp_status kp_decompressor_read(kp_decompressor *decompressor, char *bytes,
                                             size_t capacity, size_t *got, kp_error *error);

/* The bytes that it has taken from the stream. */
uint64_t kp_decompressor_taken(const kp_decompressor *decompressor);

/* Accepts NULL. */
void kp_decompressor_free(kp_decompressor *decompressor);

#endif

/* The bytes of a stream, unpacked if it is gzip, zstd, bzip2 or xz. */
#ifndef KP_IO_DECOMPRESS_H
#define KP_IO_DECOMPRESS_H

#include "io/codec.h"

#include <stdint.h>

/* `read` gives at most `capacity` bytes, and none only at the end. */
typedef struct kp_stream {
    kp_status (*read)(void *context, char *bytes, size_t capacity, size_t *got, kp_error *error);
    void *context;
} kp_stream;

typedef struct kp_decompressor kp_decompressor;

/* Whether a file that starts with these KP_MAGIC_SIZE bytes is packed. */
static inline bool kp_is_packed(const char *start) {
    return kp_packing_of(start) != KP_UNPACKED;
}

/* Such as .gz, ended by NULL. */
extern const char *const kp_packed_endings[];

/* Of such an ending; 0 when the path has none. */
size_t kp_packed_ending_size(const char *path);

static inline bool kp_is_named_packed(const char *path) {
    return kp_packed_ending_size(path) > 0;
}

/* Its window may take `memory_limit` bytes. NULL when out of memory. */
kp_decompressor *kp_decompressor_new(kp_stream stream, const char *name, size_t memory_limit);

/* `got` is 0 only at the end. A stream that is damaged or cut short is an error. */
KP_MUST_CHECK kp_status kp_decompressor_read(kp_decompressor *decompressor, char *bytes,
                                             size_t capacity, size_t *got, kp_error *error);

/* The bytes that it has taken from the stream. */
uint64_t kp_decompressor_taken(const kp_decompressor *decompressor);

/* Accepts NULL. */
void kp_decompressor_free(kp_decompressor *decompressor);

#endif

/* Snappy's blocks, as Parquet and Avro hold them. The decoder is ours, for its speed. */
#ifndef KP_IO_SNAPPY_H
#define KP_IO_SNAPPY_H

#include "base/text.h"

/* The bytes after the end of `packed` that may be read, and of `out` that may be written. */
enum { KP_SNAPPY_PADDING = 80 };

/* The usual compressors start afresh after this many bytes, though the format doesn't say so. */
enum { KP_SNAPPY_FRAGMENT = 64 << 10 };

/* False unless `packed` unpacks to just `size` bytes. */
bool kp_snappy_unpack(kp_text packed, char *out, size_t size);

/* Elements that are unpacked a piece at a time. A copy from before `out` is malformed. */
typedef struct kp_snappy {
    char *out;
    size_t made;
    size_t literal_left; /* the bytes of a long literal that are still to come */
} kp_snappy;

/* Goes on until `goal` bytes are made or `packed` is used up. Its last element may end in the
 * padding of either. Gives the bytes taken, or SIZE_MAX when they are malformed. */
size_t kp_snappy_continue(kp_snappy *stream, kp_text packed, size_t goal);

#endif

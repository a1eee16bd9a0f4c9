/* Snappy's blocks, as Parquet and Avro hold them. The decoder is ours, for its speed. */
#ifndef KP_IO_SNAPPY_H
#define KP_IO_SNAPPY_H

#include "base/text.h"

/* The bytes after the end of `packed` that may be read, and of `out` that may be written. */
enum { KP_SNAPPY_PADDING = 80 };

/* False unless `packed` unpacks to just `size` bytes. */
bool kp_snappy_unpack(kp_text packed, char *out, size_t size);

#endif

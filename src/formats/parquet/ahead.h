/* Asking for a row group's chunks before they are read, where reads wait for a server. Chunks that
 * lie close together are asked for as one range. */
#ifndef KP_FORMATS_PARQUET_AHEAD_H
#define KP_FORMATS_PARQUET_AHEAD_H

#include "formats/parquet/leaf.h"

typedef struct kp_byte_range {
    uint64_t start;
    uint64_t end;
} kp_byte_range;

/* Set the first two, and free `ranges.items` at the end. One thread at a time. */
typedef struct kp_read_ahead {
    size_t share;   /* of a row group's bytes that may be expected at once */
    bool is_sparse; /* few rows are read, so most pages are passed over */
    KP_VECTOR(kp_byte_range) ranges;
} kp_read_ahead;

/* How far ahead each chunk is expected, when this many are read. */
size_t kp_read_ahead_window(const kp_read_ahead *ahead, size_t chunk_count);

/* Notes the start of a chunk. False when out of memory. */
KP_MUST_CHECK bool kp_read_ahead_add(kp_read_ahead *ahead, const kp_chunk *chunk, kp_leaf_use use,
                                     size_t window);

/* Expects what was noted, and adds its size to `bytes`. */
KP_MUST_CHECK kp_status kp_read_ahead_send(kp_read_ahead *ahead, const kp_input *input,
                                           uint64_t *bytes, kp_error *error);

#endif

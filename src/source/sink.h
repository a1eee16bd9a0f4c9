/* Rows on their way to a file, or to a caller. They come in slabs, which
 * several workers may encode at once. Where a slab ends depends only on the rows. */
#ifndef KP_SOURCE_SINK_H
#define KP_SOURCE_SINK_H

#include "source/source.h"

#include <errno.h>

enum { KP_LARGEST_SLAB = 8 << 20 };

typedef struct kp_sink_rows {
    kp_type row; /* a struct of the columns, whose names differ and whose types are for sinks */
    const kp_notation *notations; /* of each column, for a sink that was given its text */

    size_t workers; /* how many may hold a slab at once */

    /* Hands the worker the next slab, if there is one, with about `bytes` of cells and names. One
     * call at a time. */
    kp_status (*take)(void *context, size_t worker, size_t bytes, bool *is_taken, kp_error *error);

    /* Gives the cells of the next row in the worker's slab, valid until its next call, or NULL
     * after the last. */
    kp_status (*next)(void *context, size_t worker, const kp_value **cells, kp_error *error);
    void *context;
} kp_sink_rows;

/* For a sink on one thread: the next row of any slab. */
KP_MUST_CHECK kp_status kp_sink_next(const kp_sink_rows *rows, const kp_value **cells,
                                     kp_error *error);

/* A timestamp in a file has 64 bits, which hold one of these but not both. */
enum { KP_NEEDS_NANOSECONDS = 1, KP_NEEDS_CENTURIES = 2 };

/* What the wide timestamps within a value need. */
unsigned kp_timestamp_needs(const kp_type *type, kp_value value);

/* The type that both Parquet and Arrow can hold all such values in, with a string for what they
 * can't. `needs` are those of all the values together. False when out of memory. */
KP_MUST_CHECK bool kp_type_for_sinks(const kp_type *stored, unsigned needs, kp_arena *arena,
                                     kp_type *type);

/* A cell as it is shown, which may lie in `scratch`; no `data` for NULL. */
kp_text kp_sink_text(const kp_sink_rows *rows, const kp_value *cells, size_t column,
                     kp_buffer *scratch);

#define KP_FAIL_WRITE(error) KP_FAIL(error, KP_ERROR_SYSTEM, "%s", strerror(errno))

/* Writes the bytes, and empties the buffer. */
KP_MUST_CHECK kp_status kp_sink_flush(int descriptor, kp_buffer *pending, kp_error *error);

typedef struct kp_slab_encoder {
    size_t slab_bytes;

    /* Appends the bytes for all the rows of the worker's slab. */
    kp_status (*encode)(void *context, size_t worker, kp_buffer *out, kp_error *error);

    /* Told that the worker's bytes are the next in the file. One call at a time; may be NULL. */
    void (*place)(void *context, size_t worker);
    void *context;
} kp_slab_encoder;

/* Encodes the slabs on the workers, and writes them in order. Fails as the first slab to fail. */
KP_MUST_CHECK kp_status kp_sink_write_slabs(const kp_sink_rows *rows, kp_slab_encoder encoder,
                                            int descriptor, kp_error *error);

typedef void (*kp_line_fn)(kp_buffer *out, const kp_sink_rows *rows, const kp_value *cells,
                           kp_buffer *scratch);

/* For a format with a line to a row. Writes `head` first, and frees it. */
KP_MUST_CHECK kp_status kp_sink_write_lines(const kp_sink_rows *rows, kp_buffer head,
                                            kp_line_fn put_line, int descriptor, kp_error *error);

#endif

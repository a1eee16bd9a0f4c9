/* Rows on their way to a file, or to a caller. A sink pulls them one at a time. */
#ifndef KP_SOURCE_SINK_H
#define KP_SOURCE_SINK_H

#include "source/source.h"

#include <errno.h>

typedef struct kp_sink_rows {
    kp_type row; /* a struct of the columns, whose names differ and whose types are for sinks */
    const kp_notation *notations; /* of each column, for a sink that was given its text */

    /* Gives the next row's cells, valid until the next call, or NULL after the last. */
    kp_status (*next)(void *context, const kp_value **cells, kp_error *error);
    void *context;
} kp_sink_rows;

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

typedef void (*kp_line_fn)(kp_buffer *out, const kp_sink_rows *rows, const kp_value *cells,
                           kp_buffer *scratch);

/* For a format with a line to a row. Writes `head` first, and frees it. */
KP_MUST_CHECK kp_status kp_sink_write_lines(const kp_sink_rows *rows, kp_buffer head,
                                            kp_line_fn put_line, int descriptor, kp_error *error);

#endif

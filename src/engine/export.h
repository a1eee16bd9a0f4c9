/* Writing a stream of rows to a file. */
#ifndef KP_ENGINE_EXPORT_H
#define KP_ENGINE_EXPORT_H

#include "base/arrow_abi.h"
#include "source/source.h"

typedef struct kp_export {
    const kp_field *columns; /* only their names, which differ, `notation` and `stored_type` */
    size_t column_count;
    size_t row_size; /* in bytes, on average */
    const kp_source_setup *setup;

    /* Gives the next row's cells, valid until the next call, or NULL after the last. */
    kp_status (*next)(void *context, const kp_text **cells, kp_error *error);
    void *context;
} kp_export;

/* Takes KP_FORM_DISPLAY. A cell that a spreadsheet would run gets an apostrophe. */
KP_MUST_CHECK kp_status kp_export_csv(const kp_export *rows, const char *path, kp_error *error);

/* Takes KP_FORM_WRITTEN. */
KP_MUST_CHECK kp_status kp_export_json(const kp_export *rows, const char *path, kp_error *error);

/* Takes KP_FORM_DISPLAY, from which DuckDB reads each stored type back without loss. */
KP_MUST_CHECK kp_status kp_export_parquet(const kp_export *rows, const char *path, kp_error *error);

/* Likewise, into memory. The caller releases the stream, which outlives `rows`. */
KP_MUST_CHECK kp_status kp_export_arrow(const kp_export *rows, kp_arrow_stream *stream,
                                        kp_error *error);

#endif

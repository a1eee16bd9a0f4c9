/* Rows of one Arrow batch as the engine's columns, without a copy where the two agree. */
#ifndef KP_FORMATS_ARROW_COLUMNS_H
#define KP_FORMATS_ARROW_COLUMNS_H

#include "formats/arrow/cells.h"
#include "source/source.h"

/* Every kp_field of an Arrow source is one of these. */
typedef struct kp_arrow_field {
    kp_field field;
    const kp_arrow_type *type;
    const size_t *path; /* its column, then its member within each struct */
    size_t depth;
} kp_arrow_field;

typedef struct kp_arrow_rows {
    const kp_container *container;
    const kp_arrow_type *table;
    const kp_arrow_array *chunk;
    kp_row_id chunk_start;
    const kp_batch *batch; /* which rows; all are in the chunk */
} kp_arrow_rows;

/* The column points into the chunk and the reader's arena. */
KP_MUST_CHECK kp_status kp_arrow_column(kp_arrow_reader *reader, const kp_arrow_rows *rows,
                                        kp_selection selection, kp_column *column, kp_error *error);

#endif

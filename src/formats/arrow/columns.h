/* Rows of one Arrow batch as the engine's columns, without a copy where the two agree. */
#ifndef KP_FORMATS_ARROW_COLUMNS_H
#define KP_FORMATS_ARROW_COLUMNS_H

#include "formats/arrow/slots.h"
#include "source/typed_fields.h"

typedef struct kp_arrow_rows {
    const kp_source *source;
    const kp_arrow_node *table;
    const kp_arrow_array *chunk;
    kp_row_id chunk_start;
    const kp_batch *batch; /* which rows; all are in the chunk */
} kp_arrow_rows;

/* The column points into the chunk and the reader's workspace. */
KP_MUST_CHECK kp_status kp_arrow_column(kp_arrow_reader *reader, const kp_arrow_rows *rows,
                                        kp_selection selection, kp_column *column, kp_error *error);

#endif

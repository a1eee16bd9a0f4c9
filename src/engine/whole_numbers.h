/* pandas writes a column of integers as 7.0 once a value is missing, and else as 7. So CSV files
 * that were written apart, as a batch and its history were, may spell one key in both ways. */
#ifndef KP_ENGINE_WHOLE_NUMBERS_H
#define KP_ENGINE_WHOLE_NUMBERS_H

#include "source/source.h"

/* The first of the `rows` whose cell is a whole number with a point, or KP_NO_ROW. */
kp_row_id kp_first_pointed(const kp_batch *batch, const kp_column *cells, const kp_mask *rows);

/* Notes that the field, which has such a cell in this row, may be one of integers. */
KP_MUST_CHECK kp_status kp_doubt_pointed(kp_source *source, const kp_field *field, kp_row_id row,
                                         kp_error *error);

/* Likewise for a row as a message names it. NULL stands for a lack of memory. */
KP_MUST_CHECK kp_status kp_doubt_pointed_at(kp_source *source, const kp_field *field,
                                            const char *place, kp_error *error);

#endif

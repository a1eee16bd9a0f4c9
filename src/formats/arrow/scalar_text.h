/* Values that are not nested, spelt as DuckDB spells them. So reports read as they do for Parquet,
 * and DuckDB can read the text of failed rows back. */
#ifndef KP_FORMATS_ARROW_SCALAR_TEXT_H
#define KP_FORMATS_ARROW_SCALAR_TEXT_H

#include "formats/arrow/cells.h"

/* The cell is not NULL. */
void kp_arrow_add_scalar(kp_arrow_reader *reader, kp_arrow_cell cell, kp_buffer *out);

#endif

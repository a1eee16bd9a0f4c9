/* Text as CSV that a spreadsheet takes for text. */
#ifndef KP_VALUE_CSV_OUT_H
#define KP_VALUE_CSV_OUT_H

#include "base/buffer.h"

/* NULL is nothing, and empty text is "". What could be a formula gets an apostrophe first. */
void kp_csv_put_cell(kp_buffer *out, kp_text cell);

#endif

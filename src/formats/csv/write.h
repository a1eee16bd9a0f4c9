#ifndef KP_FORMATS_CSV_WRITE_H
#define KP_FORMATS_CSV_WRITE_H

#include "source/sink.h"

/* Takes KP_FORM_DISPLAY. A cell that a spreadsheet would run gets an apostrophe. */
KP_MUST_CHECK kp_status kp_csv_write(const kp_sink_rows *rows, int descriptor, kp_error *error);

#endif

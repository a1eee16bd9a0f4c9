/* The doubts that only a sheet's cells can raise. */
#ifndef KP_FORMATS_TEXT_SHEET_DOUBTS_H
#define KP_FORMATS_TEXT_SHEET_DOUBTS_H

#include "formats/text/scan.h"

/* Sets the table's `mixes_dates`, once it has its columns. False when out of memory. */
KP_MUST_CHECK bool kp_sheets_find_mixtures(kp_text_table *table);

/* For a file that has a sheet. */
KP_MUST_CHECK kp_status kp_sheet_doubt_end(const kp_source *source, const kp_text_file *file,
                                           kp_error *error);

/* For a column that has been read. */
KP_MUST_CHECK kp_status kp_sheets_doubt_column(const kp_text_table *table, size_t column,
                                               kp_error *error);

#endif

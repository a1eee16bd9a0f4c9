/* CSV and TSV files as a source. */
#ifndef KP_FORMATS_CSV_CSV_H
#define KP_FORMATS_CSV_CSV_H

#include "formats/text/table.h"

extern const kp_input_format kp_csv_format;

/* The `open` of a format whose files are sheets, or for NULL of CSV. */
KP_MUST_CHECK kp_status kp_csv_open_converted(kp_source *source, kp_write_sheet_fn write_sheet,
                                              kp_error *error);

#endif

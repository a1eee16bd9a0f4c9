/* CSV and TSV files as a source. */
#ifndef KP_FORMATS_CSV_CSV_H
#define KP_FORMATS_CSV_CSV_H

#include "formats/text/table.h"

/* Sets `methods`, `state` and the columns of a source whose files are listed. */
KP_MUST_CHECK kp_status kp_csv_open(kp_source *source, kp_error *error);

#endif

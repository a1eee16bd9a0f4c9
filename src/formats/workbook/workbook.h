/* A sheet written out as CSV, so that headers, NULLs and declared types mean what they do there. */
#ifndef KP_FORMATS_WORKBOOK_WORKBOOK_H
#define KP_FORMATS_WORKBOOK_WORKBOOK_H

#include "formats/text/file.h"
#include "source/source.h"

/* Appends the container's sheet of this file of the source to the spool, with commas and double
 * quotes. A line break in a cell makes a row take several lines; `folds` is told of each. */
KP_MUST_CHECK kp_status kp_workbook_copy(kp_source *source, size_t file, kp_spool *spool,
                                         kp_line_folds *folds, kp_error *error);

#endif

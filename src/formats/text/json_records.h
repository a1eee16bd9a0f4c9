/* JSON whose records are not at the top: they are in an array within each document, or the document
 * is written by column. They are copied to the spool, and read there as any others are. */
#ifndef KP_FORMATS_TEXT_JSON_RECORDS_H
#define KP_FORMATS_TEXT_JSON_RECORDS_H

#include "formats/text/window.h"

/* The values of `records` that are no paths. */
#define KP_RECORDS_AT_TOP "."
#define KP_RECORDS_BY_COLUMN "*"

/* Makes `file` the copy. A record keeps its line; by column, that of its first value. */
KP_MUST_CHECK kp_status kp_json_records_copy(kp_text_file *file, const char *records,
                                             kp_window *window, kp_spool *spool, kp_error *error);

#endif

/* Getting at the text of a table's files: in place, or as copies in the table's spool. */
#ifndef KP_FORMATS_TEXT_COPIES_H
#define KP_FORMATS_TEXT_COPIES_H

#include "formats/text/prologue.h"
#include "formats/text/scan.h"

/* Sets each file's `found` and `text`. `clues` have no columns. */
KP_MUST_CHECK kp_status kp_copies_make(kp_text_table *table, const kp_header_clues *clues,
                                       kp_error *error);

#endif

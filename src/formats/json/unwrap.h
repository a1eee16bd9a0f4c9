/* JSON whose records are not at the top: they are in an array within each document, or the document
 * is written by column. They are copied to the spool, and read there as any others are. */
#ifndef KP_FORMATS_JSON_UNWRAP_H
#define KP_FORMATS_JSON_UNWRAP_H

#include "formats/text/window.h"

/* A kp_text_unwrap_fn. A record keeps its line; by column, that of its first value. */
KP_MUST_CHECK kp_status kp_json_unwrap(kp_text_table *table, kp_text_window *window,
                                       kp_error *error);

#endif

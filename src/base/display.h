/* Users' text on a terminal, where it must not move the cursor, set colours or reorder a line. */
#ifndef KP_BASE_DISPLAY_H
#define KP_BASE_DISPLAY_H

#include "base/buffer.h"

/* Adds as much of `text` as fits in `width` columns, ending in "…" when that is not all. Control
 * codes, invisible characters and bytes that are not UTF-8 become escapes such as \n, \u200b and
 * \xff. Returns the columns used. */
size_t kp_display_add(kp_buffer *out, kp_text text, size_t width);

/* Adds all of a message, with `indent` spaces after each of its line breaks. */
void kp_display_add_lines(kp_buffer *out, const char *message, size_t indent);

void kp_display_add_spaces(kp_buffer *out, size_t count);

/* The columns that all of `text` would take. */
size_t kp_display_width(kp_text text);

#endif

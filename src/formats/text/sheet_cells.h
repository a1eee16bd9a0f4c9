/* The cells of a window's rows, when they are the lines of sheet_lines.h. */
#ifndef KP_FORMATS_TEXT_SHEET_CELLS_H
#define KP_FORMATS_TEXT_SHEET_CELLS_H

#include "formats/text/window.h"

/* It lasts until the window's next split. With `as_serial`, a date or a time is its number. */
kp_text kp_sheet_cell_at(const kp_text_window *window, const kp_split_row *row, size_t position,
                         bool as_serial);

void kp_sheet_take_cells(const kp_text_window *window, const kp_split_row *rows, size_t count,
                         size_t position, bool as_serials, kp_text *texts);

/* Gives one code to the rows that have the same kept text, so that the work on it is done once. The
 * column stays as it is when it has no long text, or when out of memory. */
void kp_sheet_add_codes(kp_column *column, size_t count, kp_arena *arena);

#endif

/* The cells of a window's rows. */
#ifndef KP_FORMATS_TEXT_CSV_CELLS_H
#define KP_FORMATS_TEXT_CSV_CELLS_H

#include "formats/text/window.h"

/* Sets `texts` to the cells at `position` in these rows of the window, with their quoting undone.
 * That is done in place, so ask only once for each cell. */
void kp_csv_take_cells(const kp_text_window *window, const kp_split_row *rows, size_t count,
                       size_t position, kp_text *texts);

/* For weighing a cell: it loses its outer quotes, but keeps its escapes, and can still be taken. */
kp_text kp_csv_peek_cell(const kp_text_window *window, const kp_split_row *row, size_t position);

size_t kp_csv_count_cells(const kp_text_window *window, const kp_split_row *row);

#endif

/* The values of CSV cells. */
#ifndef KP_SOURCE_TEXT_CELLS_H
#define KP_SOURCE_TEXT_CELLS_H

#include "source/text/window.h"

/* Sets `texts` to the cells at `position` in these rows of the window, with their quoting undone.
 * That is done in place, so ask only once for each cell. */
void kp_cells_take(const kp_window *window, const kp_split_row *rows, size_t count, size_t position,
                   kp_text *texts);

/* Makes texts that are empty or one of `null_values` NULL, and writes a bit for each to `valid`.
 * Returns whether any is NULL. */
bool kp_cells_find_nulls(kp_text *texts, size_t count, const kp_text *null_values,
                         size_t null_value_count, uint64_t *valid);

#endif

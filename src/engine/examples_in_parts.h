/* Fetching examples whose columns can't all be read at once. Parquet needs a page of each column
 * for each thread, and one damaged column fails a read of them all. */
#ifndef KP_ENGINE_EXAMPLES_IN_PARTS_H
#define KP_ENGINE_EXAMPLES_IN_PARTS_H

#include "engine/fetch.h"

/* Adds to a fetch that has been read those of the source's columns that can be read, and that fit
 * in memory. A warning says why the rest are left out. The first `column_count` selections are then
 * columns, in the source's order. */
KP_MUST_CHECK kp_status kp_examples_add_columns(kp_fetch *fetch, const kp_row_set *rows,
                                                size_t *column_count, kp_error *error);

#endif

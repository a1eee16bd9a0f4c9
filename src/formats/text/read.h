/* A whole scan of a text table, with a cursor on each of several threads. */
#ifndef KP_FORMATS_TEXT_READ_H
#define KP_FORMATS_TEXT_READ_H

#include "formats/text/table.h"

/* One batch, whose rows are all of one file. */
typedef struct kp_text_rows {
    kp_batch batch;
    size_t worker;
    const kp_text_cursor *cursor; /* for kp_text_cursor_line */
    bool is_enough;               /* set it to end the read after this batch, with no failure */
} kp_text_rows;

typedef struct kp_text_read {
    const size_t *columns; /* as for kp_text_scan_begin */
    size_t column_count;
    const kp_row_set *rows;
    size_t threads;
    kp_status (*take)(void *context, kp_text_rows *rows, kp_error *error);
    void *context;
} kp_text_read;

/* The failure is the first in file order, the scan's or `take`'s, whatever the threads do. */
KP_MUST_CHECK kp_status kp_text_table_read(kp_text_table *table, const kp_text_read *read,
                                           kp_error *error);

#endif

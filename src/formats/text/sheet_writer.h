/* Writing the lines of sheet_lines.h.
 *
 * Call order: set the first three members; add each row that has a cell, in order; finish; free,
 * even after a failure. */
#ifndef KP_FORMATS_TEXT_SHEET_WRITER_H
#define KP_FORMATS_TEXT_SHEET_WRITER_H

#include "formats/text/sheet_lines.h"
#include "io/spool.h"
#include "source/source.h"

/* What was saved with a formula. */
typedef enum kp_saved {
    KP_SAVED_NOTHING,
    KP_SAVED_RESULT,
    KP_SAVED_ZERO, /* by a writer that may put it for any result that it lacks */
} kp_saved;

typedef struct kp_sheet_cell {
    uint32_t column;
    kp_cell_kind kind;
    kp_text text;   /* UTF-8; empty for NULL */
    kp_text serial; /* for a time, a date or a duration */
    size_t kept;    /* what kp_sheet_keep gave for the text; or 0 */
    kp_saved saved;
} kp_sheet_cell;

/* What the sheets of one table share. */
typedef struct kp_sheet_store {
    kp_spool *spool;
    kp_arena *arena;    /* lives as long as the table */
    size_t spare;       /* bytes that kept texts may still take there */
    size_t longest_row; /* in bytes */
    size_t merge_room;  /* bytes that merges may still take */
} kp_sheet_store;

typedef struct kp_sheet_writer {
    kp_sheet_store *store;
    const kp_container *container;
    const char *name;
    kp_buffer pending;
    KP_VECTOR(kp_sheet_column) columns;
    KP_VECTOR(kp_text) kept;
    kp_sheet_lines lines;
} kp_sheet_writer;

/* Holds a text in memory, so that each cell with it takes a few bytes. Gives a number from 1, or 0
 * when there is no room. The text is then the writer's `kept` one before that number. */
size_t kp_sheet_keep(kp_sheet_writer *writer, kp_text text);

/* `row` counts from 1. The cells' columns ascend. */
KP_MUST_CHECK kp_status kp_sheet_add_row(kp_sheet_writer *writer, uint32_t row,
                                         const kp_sheet_cell *cells, size_t count, kp_error *error);

KP_MUST_CHECK kp_status kp_sheet_finish(kp_sheet_writer *writer, const kp_sheet_lines **lines,
                                        kp_error *error);

void kp_sheet_writer_free(kp_sheet_writer *writer);

#endif

/* A sheet as text for the scanner, so that headers, titles, NULLs and doubts mean what they do in
 * CSV. Unlike CSV, the text grows with the cells that have values, and not with the sheet's area or
 * with the repeats of a long text.
 *
 * Line N is row N, and an empty row is a blank line. Any other has its first cell and those with a
 * value, in order, between KP_SHEET_SEPARATOR:
 *
 *     text  KP_SHEET_NOTE  note  column
 *
 * `column` is three digits of base 32, from '0'. `note` is empty, or one of the letters below and
 * what that says. sheet_writer.c writes this, and sheet_cells.c reads it. */
#ifndef KP_FORMATS_TEXT_SHEET_LINES_H
#define KP_FORMATS_TEXT_SHEET_LINES_H

#include "base/text.h"
#include "base/vector.h"

#include <stdint.h>

/* A shorter text costs little more in each line than its number would. */
enum { KP_LEAST_KEPT = 256 };

enum { KP_SHEET_COLUMNS = 1 << 14, KP_SHEET_COLUMN_DIGITS = 3 };

enum { KP_SHEET_SEPARATOR = '\x1f', KP_SHEET_ESCAPE = '\x1e', KP_SHEET_NOTE = '\x1d' };

enum {
    KP_NOTE_ESCAPED = 'e', /* each control character is KP_SHEET_ESCAPE, and itself plus '@' */
    KP_NOTE_KEPT = 'k',    /* the text is in memory; its number follows */
    KP_NOTE_SERIAL = 's',  /* the text is a date or a time; the number that is stored follows */
};

typedef enum kp_cell_kind {
    KP_CELL_TEXT,
    KP_CELL_NUMBER,
    KP_CELL_TIME, /* less than a day, which is spelt alike as a moment and as a duration */
    KP_CELL_DATE,
    KP_CELL_DURATION,
    KP_CELL_UNSAVED, /* a formula with no result */
    KP_CELL_KIND_COUNT,
} kp_cell_kind;

typedef struct kp_sheet_column {
    uint32_t index;                         /* in the sheet, from 0 */
    uint32_t last_rows[KP_CELL_KIND_COUNT]; /* 0 when it has none of the kind */
    uint32_t first_unsaved_row;
    uint32_t first_zero_row; /* of the formulas whose 0 may stand for no result */
    uint32_t last_zero_row;
    bool has_results; /* some other formula has one */
} kp_sheet_column;

/* Cells of one column that are merged, and the value of the first. */
typedef struct kp_sheet_merge {
    uint32_t column; /* in the sheet */
    uint32_t first_row;
    uint32_t last_row;
    kp_text text;
    kp_text serial; /* the stored number of a date or a time, or else the text */
} kp_sheet_merge;

/* What reading the lines takes. A position counts among `columns`, which has all up to the last
 * with a value, but for long runs of empty ones. */
typedef struct kp_sheet_lines {
    const kp_sheet_column *columns;
    size_t width;
    uint32_t first_row; /* that has a line; 0 when none has */
    uint32_t last_row;
    const kp_text *kept;
    size_t kept_count;
    const kp_sheet_merge *merges; /* by column, then by row */
    size_t merge_count;
} kp_sheet_lines;

/* The number of merges that start before this cell. */
static inline size_t kp_merges_before(const kp_sheet_lines *lines, uint32_t column, uint64_t row) {
    const kp_sheet_merge *all = lines->merges;
    return KP_BISECT(at, lines->merge_count,
                     all[at].column != column ? all[at].column < column : all[at].first_row < row);
}

#endif

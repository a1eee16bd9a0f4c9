/* Cells that may be no values: a database's mark for NULL, and the names of a header that stands
 * among the rows, where files were joined end to end. */
#ifndef KP_FORMATS_TEXT_ODD_CELLS_H
#define KP_FORMATS_TEXT_ODD_CELLS_H

#include "formats/text/window.h"
#include "source/names.h"

extern const char *const kp_null_marks[3];

typedef enum kp_oddity {
    KP_ODD_NULL_MARK,
    KP_ODD_NULL_WORD, /* the last of the marks, which is also an everyday value */
    KP_ODD_SAME_HEADER,
    KP_ODD_OTHER_HEADER, /* which has the column in another place */
    KP_ODDITY_COUNT,
} kp_oddity;

/* Rules out nearly every cell with one look-up: by its first byte, a bit for each size modulo 64.
 */
typedef struct kp_cell_sieve {
    uint64_t sizes[256];
    size_t passed;
    const kp_name_index *names; /* of the table's columns; NULL when its files have no header */
} kp_cell_sieve;

void kp_cell_sieve_init(kp_cell_sieve *sieve, const kp_name_index *index, kp_strings names);

/* Another file's header may have a name of its own where this one has the column. So a sieve that
 * is opened also stops at every cell that starts with a letter, until it has passed one like it. */
void kp_cell_sieve_open(kp_cell_sieve *opened, const kp_cell_sieve *sieve);
void kp_cell_sieve_pass(kp_cell_sieve *opened, const kp_cell_sieve *sieve, kp_text cell);

/* The first cell from `row` on that may be odd or is empty, else `count`. An empty cell's `data`
 * must point at a byte all the same. */
size_t kp_next_odd_cell(const kp_cell_sieve *sieve, const kp_text *cells, size_t row, size_t count);

/* Which mark for NULL the cell is, or KP_ODDITY_COUNT. */
kp_oddity kp_null_oddity(kp_text cell);

/* KP_ODDITY_COUNT for a plain cell. It is of the column `name`, in this row of the window. */
kp_oddity kp_cell_oddity(const kp_cell_sieve *sieve, const kp_text_window *window,
                         const kp_split_row *row, kp_text cell, kp_text name);

#endif

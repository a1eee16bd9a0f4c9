/* What comes before a file's rows. This is the one place that decides how a file is read. */
#ifndef KP_FORMATS_TEXT_PROLOGUE_H
#define KP_FORMATS_TEXT_PROLOGUE_H

#include "formats/text/title.h"

typedef struct kp_prologue {
    bool is_empty;       /* nothing but white space: no header, and no rows */
    bool has_blank_tail; /* a file of one column ends in blank lines, which are left out */
    char held_separator; /* one that most rows of a file of one column hold; else 0 */
    bool has_title;
    uint64_t header_line;
    kp_title title;
    const kp_text *names; /* for CSV; empty where a column has none */
    size_t name_count;
} kp_prologue;

/* Refuses what is no text, and leaves out a byte-order mark and the padding at the file's end. */
KP_MUST_CHECK kp_status kp_prologue_begin(kp_walker *walk);

/* Sets the file's dialect and the range of its rows. The names live in `arena` and in `window`,
 * until its next use; the dialect's `loose_header` lives in `arena`. */
KP_MUST_CHECK kp_status kp_prologue_read(kp_text_file *file, bool is_csv,
                                         const kp_header_clues *clues, kp_text_window *window,
                                         kp_arena *arena, kp_prologue *prologue, kp_error *error);

#endif

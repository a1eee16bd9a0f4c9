/* What comes before a file's rows. This is the one place that decides how a file is read. */
#ifndef KP_SOURCE_TEXT_PROLOGUE_H
#define KP_SOURCE_TEXT_PROLOGUE_H

#include "source/text/header.h"

typedef struct kp_prologue {
    bool is_empty;        /* nothing but white space: no header, and no rows */
    bool has_blank_tail;  /* a file of one column ends in blank lines, which are left out */
    char doubt;           /* a separator that most rows of a file of one column hold; else 0 */
    uint64_t titled_line; /* the header's, when title lines are above it; else 0 */
    const kp_text *names; /* for CSV; empty where a column has none */
    size_t name_count;
} kp_prologue;

/* Sets the file's dialect and the range of its rows. The names live in `arena` and in `window`,
 * until its next use. */
KP_MUST_CHECK kp_status kp_prologue_read(kp_text_file *file, kp_input_format format,
                                         const kp_header_clues *clues, kp_window *window,
                                         kp_arena *arena, kp_prologue *prologue, kp_error *error);

#endif

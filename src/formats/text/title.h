/* The lines above a header were skipped as a title. These are the signs that they may be none. */
#ifndef KP_FORMATS_TEXT_TITLE_H
#define KP_FORMATS_TEXT_TITLE_H

#include "formats/text/header.h"

/* A line of a file, from 1. Zeroed when there is none. */
typedef struct kp_line_start {
    uint64_t at;
    uint64_t line;
} kp_line_start;

typedef struct kp_title {
    kp_line_start fitting; /* the first above the header that has a row's cells */
    const bool *is_filled; /* by position, in any such line */
    size_t width;
    kp_line_start row;   /* the first whose cells are like those of the rows, too */
    bool may_be_header;  /* the first line could be it, and the one that was taken a row */
    uint64_t rival_line; /* the one below the header, when it has the checked fields too */
} kp_title;

/* The walker is at the header, with the file's dialect found, and stays there. `first` is the first
 * line that is not blank. */
KP_MUST_CHECK kp_status kp_title_weigh(kp_walker *walk, const kp_header_clues *clues,
                                       kp_line_start first, kp_arena *arena, kp_title *title);

#endif

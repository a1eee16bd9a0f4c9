/* The second readings of CSV, and their words. Each is noted once for a table, at its first place,
 * since the other reading is of all its files. */
#ifndef KP_FORMATS_TEXT_DOUBTS_H
#define KP_FORMATS_TEXT_DOUBTS_H

#include "formats/text/odd_cells.h"
#include "formats/text/prologue.h"

/* A line, for people. */
typedef struct kp_file_line {
    const char *file;
    uint64_t line;
} kp_file_line;

/* What a table's files have given so far. It starts zeroed. */
typedef struct kp_prologue_tally {
    size_t titles;
    unsigned doubts;
} kp_prologue_tally;

/* Warns of a title, and notes the doubts of one file's prologue. */
KP_MUST_CHECK kp_status kp_doubt_prologue(kp_source *source, const kp_text_file *file,
                                          const kp_prologue *prologue, kp_prologue_tally *tally,
                                          kp_error *error);

KP_MUST_CHECK kp_status kp_doubt_cell(kp_source *source, kp_oddity oddity, const char *column,
                                      kp_file_line place, kp_error *error);

/* For a record that is other than KP_QUOTES_SOUND. */
KP_MUST_CHECK kp_status kp_doubt_quotes(kp_source *source, kp_quoting quoting, kp_file_line place,
                                        kp_error *error);

/* For a line of spaces in a file of one column, or with line 0, for blank lines at its end. */
KP_MUST_CHECK kp_status kp_doubt_blank_line(kp_source *source, kp_file_line place, kp_error *error);

#endif

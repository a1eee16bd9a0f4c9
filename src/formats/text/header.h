/* Finding a CSV file's header and its separator, by trying the grammar on its opening lines. */
#ifndef KP_FORMATS_TEXT_HEADER_H
#define KP_FORMATS_TEXT_HEADER_H

#include "formats/text/walker.h"
#include "source/names.h"

typedef struct kp_header_clues {
    const kp_csv_options *options;
    unsigned readings;            /* KP_READING_ bits */
    kp_strings fields;            /* those that are checked */
    const kp_name_index *columns; /* of the files before this one; or NULL */
} kp_header_clues;

/* The rows below the header may differ from it by a separator at their ends. */
typedef enum kp_row_ends { KP_ENDS_ALIKE, KP_ROWS_TRAIL, KP_HEADER_TRAILS } kp_row_ends;

/* Moves the walker from the first line that is not blank to the header, and sets the dialect's
 * `is_spaced` and, unless it `is_named`, its `delimiter`, which comes in as the usual one.
 * `doubt` comes in as 0, and gets the separator that most rows hold if there is one column. */
KP_MUST_CHECK kp_status kp_header_find(kp_walker *walk, const kp_header_clues *clues, bool is_named,
                                       kp_row_ends *ends, char *doubt);

#endif

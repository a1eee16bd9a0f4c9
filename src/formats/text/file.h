/* The bytes of a text file, as UTF-8 that can be read at any offset and more than once. */
#ifndef KP_FORMATS_TEXT_FILE_H
#define KP_FORMATS_TEXT_FILE_H

#include "base/vector.h"
#include "formats/text/dialect.h"

#include "io/spool.h"

/* From `line` on, a sheet's rows are `extra` fewer than the lines of its text. */
typedef struct kp_line_fold {
    uint64_t line;
    uint64_t extra;
} kp_line_fold;

typedef KP_VECTOR(kp_line_fold) kp_line_folds;

typedef struct kp_text_file {
    kp_input input;
    kp_line_folds folds; /* the table that made them frees them */

    /* Set by kp_prologue_read. */
    kp_dialect dialect;
    uint64_t rows_begin;
    uint64_t rows_end;
    uint64_t first_line; /* the one at `rows_begin`, from 1 */
} kp_text_file;

/* The line as a user finds it: in a sheet, the row. */
uint64_t kp_text_file_line(const kp_text_file *file, uint64_t line);

#endif

/* The bytes of a text file, as UTF-8 that can be read at any offset and more than once. */
#ifndef KP_FORMATS_TEXT_FILE_H
#define KP_FORMATS_TEXT_FILE_H

#include "base/vector.h"
#include "formats/text/dialect.h"
#include "formats/text/sheet_lines.h"
#include "io/spool.h"

typedef struct kp_text_file {
    kp_input input;
    const kp_sheet_lines *sheet; /* NULL unless the text stands for one */

    /* Set by kp_prologue_read. */
    kp_dialect dialect;
    uint64_t rows_begin;
    uint64_t rows_end;
    uint64_t first_line; /* the one at `rows_begin`, from 1 */
} kp_text_file;

#endif

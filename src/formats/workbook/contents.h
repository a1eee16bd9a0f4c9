/* What a workbook holds, and in which parts, as its relationships tell. */
#ifndef KP_FORMATS_WORKBOOK_CONTENTS_H
#define KP_FORMATS_WORKBOOK_CONTENTS_H

#include "formats/workbook/xml.h"

typedef struct kp_sheet {
    const char *name;
    const kp_zip_entry *part; /* NULL when the archive lacks it */
    bool has_cells;           /* it is no chart, dialog or macro sheet */
    bool is_hidden;
} kp_sheet;

typedef struct kp_contents {
    kp_package package;
    kp_arena arena;
    KP_VECTOR(kp_sheet) sheets;
    const kp_zip_entry *strings; /* or NULL */
    const kp_zip_entry *styles;  /* or NULL */
    bool counts_from_1904;
    bool awaits_results; /* its writer asks for all formulas to be computed when it is opened */
} kp_contents;

/* Borrows the input. A file of another kind gets an error that names the kind. Close the contents
 * even after a failure. */
KP_MUST_CHECK kp_status kp_contents_open(kp_contents *contents, const kp_source *source,
                                         const kp_input *input, kp_error *error);

void kp_contents_close(kp_contents *contents);

#endif

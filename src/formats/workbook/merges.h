/* The cells that are merged across rows, and their values. A sheet lists them after its rows, so
 * the values take a second read, as far as the last of them.
 *
 * Call order: set `writer`; add each; finish, before the writer does; free `found`. */
#ifndef KP_FORMATS_WORKBOOK_MERGES_H
#define KP_FORMATS_WORKBOOK_MERGES_H

#include "formats/workbook/sheet.h"

typedef struct kp_merges {
    kp_sheet_writer *writer;
    KP_VECTOR(kp_sheet_merge) found;
    size_t next; /* that lacks its value */
    bool is_enough;
} kp_merges;

KP_MUST_CHECK kp_status kp_merges_add(kp_merges *merges, kp_sheet_merge merge, kp_error *error);

/* Puts them in the writer's lines. */
KP_MUST_CHECK kp_status kp_merges_finish(kp_merges *merges, kp_book *book, const kp_sheet *sheet,
                                         kp_error *error);

#endif

/* The rows of a sheet, with each cell typed by itself. */
#ifndef KP_FORMATS_WORKBOOK_SHEET_H
#define KP_FORMATS_WORKBOOK_SHEET_H

#include "formats/text/sheet_writer.h"
#include "formats/workbook/shared_strings.h"
#include "formats/workbook/styles.h"

/* All that a sheet's cells refer to. One thread at a time. */
typedef struct kp_book {
    kp_contents contents;
    kp_shared_strings strings;
    kp_styles styles;
    size_t longest_row; /* in bytes */
} kp_book;

typedef struct kp_row_taker {
    /* Told in order of each row that has a cell, even an empty one. `row` counts from 1. */
    kp_status (*take)(void *context, uint32_t row, const kp_sheet_cell *cells, size_t count,
                      kp_error *error);
    void *context;
    kp_sheet_writer *keeper; /* of the long texts that repeat; or NULL */
    const bool *is_enough;   /* no more rows are read once this is set; or NULL */
    /* Told after the rows of the first column of each range that is merged; or NULL. */
    kp_status (*merge)(void *context, kp_sheet_merge merge, kp_error *error);
} kp_row_taker;

KP_MUST_CHECK kp_status kp_sheet_read(kp_book *book, const kp_sheet *sheet,
                                      const kp_row_taker *taker, kp_error *error);

#endif

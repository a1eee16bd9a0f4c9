/* The cells of an .xlsx sheet as they are stored, from DuckDB's excel extension. Left to itself the
 * extension guesses the table's corner, its end and its types, so cells are always read by range.
 */
#ifndef KP_FORMATS_WORKBOOK_SHEET_H
#define KP_FORMATS_WORKBOOK_SHEET_H

#include "formats/workbook/cell_text.h"
#include "source/source.h"

enum { KP_SHEET_COLUMNS = 1 << 14 };

typedef struct kp_sheet {
    kp_source *source;
    const char *path;
    const char *name; /* of the workbook, for messages */
} kp_sheet;

/* Fails unless the container names one of the workbook's sheets, or there is only one. */
KP_MUST_CHECK kp_status kp_sheet_open(const kp_sheet *sheet, kp_error *error);

/* From the first row that has a value to the sheet's last, empty ones too. */
KP_MUST_CHECK kp_status kp_sheet_count_rows(const kp_sheet *sheet, uint64_t *count,
                                            kp_error *error);

/* Told in order of each row that has a value. `row` counts from 1; an empty cell has no size. */
typedef kp_status (*kp_sheet_row_fn)(void *context, uint64_t row, const kp_text *cells,
                                     kp_error *error);

/* Reads the first `width` columns of the first `height` rows. */
KP_MUST_CHECK kp_status kp_sheet_read(const kp_sheet *sheet, size_t width, uint64_t height,
                                      kp_sheet_row_fn take, void *context, kp_error *error);

/* Tells what the first `width` cells of a row hold, by their types and formats. */
KP_MUST_CHECK kp_status kp_sheet_styles(const kp_sheet *sheet, size_t width, uint64_t row,
                                        kp_cell_style *styles, kp_error *error);

#endif

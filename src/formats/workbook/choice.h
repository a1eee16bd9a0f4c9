/* Which of a workbook's sheets holds the table. */
#ifndef KP_FORMATS_WORKBOOK_CHOICE_H
#define KP_FORMATS_WORKBOOK_CHOICE_H

#include "formats/workbook/sheet.h"

/* The one that the container names; else the only one with a value; else the only one with the
 * checked fields. Any other outcome is an error that lists the sheets. */
KP_MUST_CHECK kp_status kp_sheet_choose(kp_book *book, const kp_sheet **sheet, kp_error *error);

/* Whether a cell of it has a value. */
KP_MUST_CHECK kp_status kp_sheet_is_filled(kp_book *book, const kp_sheet *sheet, bool *is_filled,
                                           kp_error *error);

#endif

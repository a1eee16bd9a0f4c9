/* A sheet's numbers as the text that they stand for. A workbook stores dates, times and truth
 * values as numbers, and each writer spells a number its own way: 1.1 as 1.1000000000000001, or 12
 * as 12.0. */
#ifndef KP_FORMATS_WORKBOOK_CELL_TEXT_H
#define KP_FORMATS_WORKBOOK_CELL_TEXT_H

#include "base/text.h"

typedef enum kp_cell_style {
    KP_CELL_AS_STORED,
    KP_CELL_NUMBER,
    KP_CELL_MOMENT, /* a date, a time, or both */
    KP_CELL_MOMENT_FROM_1904,
    KP_CELL_BOOLEAN,
} kp_cell_style;

enum { KP_CELL_TEXT_SIZE = 64 };

/* Whether a writer could have stored a number so. */
bool kp_cell_is_number(kp_text stored);

/* The text, in `room` if it differs from what is stored. Different numbers stay different, but for
 * moments within 10 microseconds of the same millisecond. */
kp_text kp_cell_text(kp_text stored, kp_cell_style style, char room[KP_CELL_TEXT_SIZE]);

#endif

/* A sheet's numbers as the text that they stand for. Each writer spells a number its own way: 1.1
 * as 1.1000000000000001, or 12 as 12.0.
 *
 * Baselines and stored state hold these spellings. Different numbers of one style stay different,
 * but for the noise that arithmetic and writers leave in a time: one within 10 microseconds of a
 * millisecond is that millisecond, and any other is told to the microsecond. */
#ifndef KP_FORMATS_WORKBOOK_CELL_TEXT_H
#define KP_FORMATS_WORKBOOK_CELL_TEXT_H

#include "formats/text/sheet_writer.h"
#include "formats/workbook/styles.h"

typedef struct kp_cell_room {
    char text[64];
    char serial[64];
} kp_cell_room;

/* Each sets the cell's kind, text and serial, which may lie in `room`. What is not of the kind
 * stays as it is stored. */
void kp_spell_number(kp_text stored, kp_number_style style, bool counts_from_1904,
                     kp_cell_room *room, kp_sheet_cell *cell);

/* For ISO 8601, as Strict files have it. */
void kp_spell_date(kp_text stored, bool counts_from_1904, kp_cell_room *room, kp_sheet_cell *cell);

#endif

/* Excel's .xlsx workbooks. A sheet is streamed once into text for the scanner, so that headers,
 * NULLs and declared types mean what they do in CSV.
 *
 *     contents.c         the sheets and other parts of the archive
 *     choice.c           the sheet to read
 *     sheet.c            its rows, with shared_strings.c, styles.c and cell_text.c
 *     xml.c              the elements of any part */
#ifndef KP_FORMATS_WORKBOOK_WORKBOOK_H
#define KP_FORMATS_WORKBOOK_WORKBOOK_H

#include "source/source.h"

extern const kp_input_format kp_workbook_format;

#endif

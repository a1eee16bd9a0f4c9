/* A workbook stores dates and times as numbers, and only a cell's number format tells them apart.
 */
#ifndef KP_FORMATS_WORKBOOK_STYLES_H
#define KP_FORMATS_WORKBOOK_STYLES_H

#include "formats/workbook/contents.h"

typedef enum kp_number_style {
    KP_SHOWS_NUMBER,
    KP_SHOWS_MOMENT,   /* a date, a time, or both */
    KP_SHOWS_DURATION, /* as [h]:mm does */
} kp_number_style;

/* A kp_number_style for each of the cells' formats. Release it with free(styles.items). */
typedef KP_VECTOR(uint8_t) kp_styles;

KP_MUST_CHECK kp_status kp_styles_read(const kp_contents *contents, kp_styles *styles,
                                       kp_error *error);

#endif

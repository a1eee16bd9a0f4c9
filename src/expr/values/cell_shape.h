/* What a CSV cell looks like. Stricter than Spark's casts, which read "202401" as a year and "12F"
 * as a number: here nobody has asked for a cast. */
#ifndef KP_EXPR_VALUES_CELL_SHAPE_H
#define KP_EXPR_VALUES_CELL_SHAPE_H

#include "value/value.h"

enum { KP_ISO_DATE_SIZE = sizeof "2024-01-31" - 1 };

/* Reads an ISO date, with or without a time and a zone. */
bool kp_cell_read_moment(kp_text cell, int64_t *microseconds);

/* Reads NaN or an infinity. */
bool kp_cell_read_special(kp_text cell, double *value);

/* Whether it starts with a date in another form, such as 31/01/2024 or Jan 31, 2024. */
bool kp_cell_is_local_date(kp_text cell);

/* Whether it would be a number but for its commas, as 1,5 and 1.200,50 would. */
bool kp_cell_is_comma_number(kp_text cell);

#endif

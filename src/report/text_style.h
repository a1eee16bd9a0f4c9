/* The pieces that the text report is set in. Those that return a size return the columns used. */
#ifndef KP_REPORT_TEXT_STYLE_H
#define KP_REPORT_TEXT_STYLE_H

#include "report/writer.h"

/* What belongs to a check starts this far in, below its name. */
#define KP_INDENT "      "

typedef enum kp_style { KP_PLAIN, KP_BOLD, KP_DIM, KP_RED, KP_GREEN, KP_YELLOW } kp_style;

/* Holds until KP_PLAIN. Does nothing without colour. */
void kp_set_style(kp_writer *writer, kp_style style);

/* Text from anywhere, made harmless and cut to `width`. */
size_t kp_put_styled(kp_writer *writer, kp_style style, const char *text, size_t width);

/* With commas between the thousands. */
void kp_put_amount(kp_writer *writer, uint64_t number);

/* "1 row", "1,200 rows". */
void kp_put_counted(kp_writer *writer, uint64_t number, const char *noun);

/* A cell: NULL, or its text, in quotes where it could be misread. The first `skipped` bytes give
 * way to "…". */
size_t kp_put_value(kp_writer *writer, kp_text value, size_t skipped, size_t width);

#endif

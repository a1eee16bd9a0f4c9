/* Users' text in XML and HTML, where it must stay text. Control codes, invisible characters and
 * bytes that are not UTF-8 become the text report's escapes, so nothing that XML forbids is left.
 */
#ifndef KP_REPORT_MARKUP_H
#define KP_REPORT_MARKUP_H

#include "report/writer.h"

/* For an element, or an attribute in double quotes. */
void kp_put_escaped(kp_writer *writer, kp_text text);

/* For an element: line breaks are kept. */
void kp_put_escaped_lines(kp_writer *writer, kp_text text);

/* The same for the text of a draft, which is freed. */
void kp_put_draft(kp_writer *writer, kp_writer *draft);

/* For an HTML element: each escape is in a <kbd>, which tells it from a backslash in the data. */
void kp_put_revealed(kp_writer *writer, kp_text text);

#endif

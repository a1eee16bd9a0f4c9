/* One check in the HTML report. */
#ifndef KP_REPORT_HTML_CHECK_H
#define KP_REPORT_HTML_CHECK_H

#include "report/writer.h"

/* The verdict as a word, so that it never rests on colour. */
void kp_html_put_badge(kp_writer *writer, const kp_result *result);

/* A section with the id "check-NUMBER". */
void kp_html_put_check(kp_writer *writer, const kp_result *result, size_t number);

#endif

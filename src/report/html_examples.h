/* The groups and rows below a check in the HTML report. */
#ifndef KP_REPORT_HTML_EXAMPLES_H
#define KP_REPORT_HTML_EXAMPLES_H

#include "report/writer.h"

void kp_html_put_examples(kp_writer *writer, const kp_result *result);

#endif

/* Names and cells in the HTML report. */
#ifndef KP_REPORT_HTML_VALUES_H
#define KP_REPORT_HTML_VALUES_H

#include "report/writer.h"

/* Whole, and unable to reorder its neighbours when it runs right to left. */
void kp_html_put_name(kp_writer *writer, const char *name);

/* A cell, with NULL, emptiness and outer spaces made visible. A long one is cut. */
void kp_html_put_value(kp_writer *writer, kp_text value);

/* The same, but where `value` is much like `other`, the part that differs is kept and stressed. */
void kp_html_put_compared(kp_writer *writer, kp_text value, kp_text other);

#endif

/* A sheet written out as CSV, so that headers, NULLs and declared types mean what they do there. */
#ifndef KP_FORMATS_WORKBOOK_WORKBOOK_H
#define KP_FORMATS_WORKBOOK_WORKBOOK_H

#include "source/source.h"

extern const kp_input_format kp_workbook_format;

#endif

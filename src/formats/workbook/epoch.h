/* The day from which a workbook counts its dates. DuckDB's excel extension always assumes 1900, so
 * the dates of older Macs' workbooks would be four years early. */
#ifndef KP_FORMATS_WORKBOOK_EPOCH_H
#define KP_FORMATS_WORKBOOK_EPOCH_H

#include "base/error.h"
#include "base/text.h"

/* `workbook` is the whole file, which the extension has opened already. */
KP_MUST_CHECK kp_status kp_workbook_counts_from_1904(kp_text workbook, bool *is_so,
                                                     kp_error *error);

#endif

/* The rows below a failed check in the text report. */
#ifndef KP_REPORT_TEXT_EXAMPLES_H
#define KP_REPORT_TEXT_EXAMPLES_H

#include "report/writer.h"

/* `most_rows` is for each group. */
void kp_put_examples(kp_writer *writer, const kp_result *result, size_t most_groups,
                     size_t most_rows);

#endif

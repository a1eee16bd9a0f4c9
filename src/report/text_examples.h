/* The rows below a failed check in the text report. */
#ifndef KP_REPORT_TEXT_EXAMPLES_H
#define KP_REPORT_TEXT_EXAMPLES_H

#include "report/writer.h"

/* Whether the rows shown agree in all fields, but maybe for their ids. A node may have properties
 * that are no columns. */
static inline bool kp_rows_agree(const kp_group *group) {
    return group->row_count > 1 && group->differing_count == 0 && group->uncompared_count == 0 &&
           group->rows->focus_node == NULL;
}

/* `most_rows` is for each group. */
void kp_put_examples(kp_writer *writer, const kp_result *result, size_t most_groups,
                     size_t most_rows);

#endif

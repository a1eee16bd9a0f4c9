/* The rows of history in a task's groups, under the columns of its own table. */
#ifndef KP_ENGINE_HISTORY_EXAMPLES_H
#define KP_ENGINE_HISTORY_EXAMPLES_H

#include "engine/task.h"

/* The first `count` rows of a group that has been found, which are history's. */
typedef struct kp_history_rows {
    const kp_row_id *ids;
    kp_row *rows;
    size_t count;
} kp_history_rows;

/* Fills in the `rows` of each group, with a cell for each of the `columns`. Sets `is_lacking` for
 * those that some of that history doesn't have, or that can't be read. */
KP_MUST_CHECK kp_status kp_history_examples_fetch(const kp_task *task,
                                                  const kp_history_rows *groups, size_t group_count,
                                                  kp_strings columns, bool *is_lacking,
                                                  kp_error *error);

#endif

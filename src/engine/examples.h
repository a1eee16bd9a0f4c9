/* The rows that a report shows, fetched in one read from only the blocks that hold them. */
#ifndef KP_ENGINE_EXAMPLES_H
#define KP_ENGINE_EXAMPLES_H

#include "engine/task.h"

/* Adds the groups and failing rows to the results of the tasks, which share a source. */
KP_MUST_CHECK kp_status kp_examples_fetch(kp_task *tasks, size_t count, kp_error *error);

/* Makes the set of the rows that the report shows. Free it even
 * after a failure, which means that memory ran out. */
KP_MUST_CHECK bool kp_found_rows(const kp_task *tasks, size_t count, kp_row_set *rows);

#endif

/* Checks on a table that its database lacks, which a plan can't know. */
#ifndef KP_ENGINE_MISSING_TABLES_H
#define KP_ENGINE_MISSING_TABLES_H

#include "engine/task.h"

/* `table` is its own or its target. Skips the task if its check allows that, and else abandons it
 * for the cause in `error`. */
KP_MUST_CHECK kp_status kp_task_miss_table(kp_task *task, const kp_container *table,
                                           kp_error *error);

/* After the last work. Fails when no result is left. */
KP_MUST_CHECK kp_status kp_drop_skipped_results(kp_report *report, kp_error *error);

#endif

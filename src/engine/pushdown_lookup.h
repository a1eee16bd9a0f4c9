/* For a task that runs here, and has history or a target in a database: the own keys go to that
 * table, and only the rows that have them come back, into its row cache. The kernel then compares
 * those as it would any. */
#ifndef KP_ENGINE_PUSHDOWN_LOOKUP_H
#define KP_ENGINE_PUSHDOWN_LOOKUP_H

#include "engine/pushdown_plan.h"
#include "kernel/matches.h"

/* Sets the input's `lookup`, or else `obstacle`. Its dialect has `add_lists`. */
KP_MUST_CHECK kp_status kp_lookup_plan(const kp_task *task, kp_task_input *input,
                                       kp_obstacle *obstacle, kp_error *error);

/* As kp_index_find_matches, for an input that has a `lookup`. */
KP_MUST_CHECK kp_status kp_lookup_find_matches(kp_task *task, const kp_task_input *input,
                                               kp_matches *matches, kp_error *error);

#endif

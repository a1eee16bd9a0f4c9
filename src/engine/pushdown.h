/* Checks that run in a remote engine, from which only counts and the rows to show come back. */
#ifndef KP_ENGINE_PUSHDOWN_H
#define KP_ENGINE_PUSHDOWN_H

#include "engine/task.h"

/* Sets a bound task's `pushed` if its source can run it. If not, and it could have, the report says
 * why; if the rows can't come here either, this fails. */
KP_MUST_CHECK kp_status kp_pushdown_choose(kp_task *task, kp_error *error);

/* Leaves a pushed task done and judged. */
KP_MUST_CHECK kp_status kp_pushdown_run(kp_task *task, kp_error *error);

/* Sets its `suspects`, once the source's `file_rows` are final. False when out of memory. */
KP_MUST_CHECK bool kp_pushdown_mark_failures(kp_task *task);

/* For a dialect that has `write_failed_rows`. The tasks share a source. */
KP_MUST_CHECK kp_status kp_pushdown_write_failed_rows(const kp_task *tasks, size_t count,
                                                      const char *path, kp_error *error);

#endif

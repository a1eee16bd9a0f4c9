/* Every failed row of a source's checks, with all its cells: check by check, and within a Unique
 * check in order of key, so that a group's rows are together. They pass through a sorter, so any
 * number of them fits the memory limit. */
#ifndef KP_ENGINE_FAILURES_H
#define KP_ENGINE_FAILURES_H

#include "engine/task.h"
#include "source/sink.h"

typedef struct kp_failures kp_failures;

/* Reads the rows, and makes `stream` give them with their cells in that form. Free `failures` even
 * after an error. */
KP_MUST_CHECK kp_status kp_failures_read(kp_task *tasks, size_t count, kp_form form,
                                         kp_failures **failures, kp_sink_rows *stream,
                                         kp_error *error);

/* Accepts NULL. */
void kp_failures_free(kp_failures *failures);

#endif

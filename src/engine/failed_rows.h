/* The file of every row that counts against a check, with all its columns. */
#ifndef KP_ENGINE_FAILED_ROWS_H
#define KP_ENGINE_FAILED_ROWS_H

#include "engine/task.h"

/* Refuses, before any work is done, a name that tells no format or that two containers share. */
KP_MUST_CHECK kp_status kp_failed_rows_validate(const char *pattern, const kp_report *report,
                                                kp_error *error);

/* Writes the file for tasks that share a source. */
KP_MUST_CHECK kp_status kp_failed_rows_write(kp_task *tasks, size_t count, kp_error *error);

#endif

/* Running the tasks of one container to their verdicts, in as few reads as they allow. */
#ifndef KP_ENGINE_SCAN_H
#define KP_ENGINE_SCAN_H

#include "engine/task.h"

/* Leaves each task judged or abandoned. Fails only when the run can't go on. */
KP_MUST_CHECK kp_status kp_scan_run(kp_task *tasks, size_t count, kp_error *error);

#endif

/* A batch and its history are each read in their own way, so one key could come out as two and
 * pass. Where that may be, a doubt has them read as one table would be. */
#ifndef KP_ENGINE_HISTORY_DOUBTS_H
#define KP_ENGINE_HISTORY_DOUBTS_H

#include "engine/task.h"

/* For a task with history, whose inputs have met. */
KP_MUST_CHECK kp_status kp_doubt_history(kp_task *task, kp_error *error);

#endif

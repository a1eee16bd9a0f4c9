/* The types in which the keys of a task's inputs meet, and in which its periods are read. */
#ifndef KP_ENGINE_MEETING_H
#define KP_ENGINE_MEETING_H

#include "engine/task.h"

/* Gives every input the derivations after which equal keys have equal bits, and sets the kinds of
 * its key's `parts`. Fails where no type holds the values of all sides. */
KP_MUST_CHECK kp_status kp_inputs_meet(kp_task *task, kp_error *error);

#endif

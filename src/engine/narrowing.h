/* Learning which rows of an input matter to a check, without reading all of them. */
#ifndef KP_ENGINE_NARROWING_H
#define KP_ENGINE_NARROWING_H

#include "engine/task.h"
#include "kernel/matches.h"

/* Whether kp_narrow_to_matches is likely to. */
bool kp_may_narrow(const kp_task *task, const kp_task_input *input);

/* Makes zeroed `rows` hold every row of the input that passes its filter and has a key of the own
 * side of `matches`, and maybe a few others that pass it. It leaves them zeroed when all must be
 * read. */
KP_MUST_CHECK kp_status kp_narrow_to_matches(kp_task *task, kp_task_input *input,
                                             const kp_matches *matches, kp_row_set *rows,
                                             kp_error *error);

#endif

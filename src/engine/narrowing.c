#include "engine/narrowing.h"

bool kp_may_narrow(const kp_task *task, const kp_task_input *input) {
    (void)task, (void)input;
    return false;
}

kp_status kp_narrow_to_matches(kp_task *task, kp_task_input *input, const kp_matches *matches,
                               kp_row_set *rows, kp_error *error) {
    (void)task, (void)input, (void)matches, (void)rows, (void)error;
    return KP_OK;
}

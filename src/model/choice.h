/* Choosing checks by name or tag, as a run's `only` does. NULL for `only` chooses all. */
#ifndef KP_MODEL_CHOICE_H
#define KP_MODEL_CHOICE_H

#include "base/arena.h"
#include "model/check.h"

bool kp_is_chosen(const kp_check *check, const char *const *only);

/* A label that picks nothing is most likely a slip, and would leave a check out unseen. */
KP_MUST_CHECK kp_status kp_verify_choice(const kp_check *checks, size_t count,
                                         const char *const *only, kp_arena *arena, kp_error *error);

#endif

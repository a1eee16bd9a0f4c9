/* A pass is a proof: a check passes only if it holds under every plausible reading of the data. */
#ifndef KP_ENGINE_DOUBTS_H
#define KP_ENGINE_DOUBTS_H

#include "engine/work.h"

/* Follows the judging. Each check that did not fail runs again under every doubt that concerns it,
 * and ends in error unless it holds there too. Fails only when the run can't go on. */
KP_MUST_CHECK kp_status kp_doubts_settle(kp_work *work, kp_error *error);

#endif

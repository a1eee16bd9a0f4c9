/* Running a suite on this machine. */
#ifndef KP_ENGINE_RUN_H
#define KP_ENGINE_RUN_H

#include "base/error.h"

/* kp_suite_run, with fingerprints that lack `dropped_bits` of their 64, so that a test can make
 * them collide. */
KP_MUST_CHECK kp_status kp_engine_run(const kp_suite *suite, const kp_run_options *options,
                                      unsigned dropped_bits, kp_report **report, kp_error *error);

#endif

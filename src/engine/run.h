/* Running a suite on this machine. */
#ifndef KP_ENGINE_RUN_H
#define KP_ENGINE_RUN_H

#include "base/error.h"

struct kp_engine;

/* Gives a zeroed engine its options, which may be NULL, and an empty report for the caller to free.
 */
KP_MUST_CHECK kp_status kp_engine_start(struct kp_engine *engine, const kp_run_options *options,
                                        kp_error *error);

/* kp_suite_run, with fingerprints that lack `dropped_bits` of their 64, so that a test can make
 * them collide. */
KP_MUST_CHECK kp_status kp_engine_run(const kp_suite *suite, const kp_run_options *options,
                                      unsigned dropped_bits, kp_report **report, kp_error *error);

#endif

/* From a suite to the work of one run. */
#ifndef KP_SUITE_SUITE_H
#define KP_SUITE_SUITE_H

#include "model/result.h"

/* What kp_suite_set_data or kp_suite_set_arrow gave it, or NULL. */
const kp_container *kp_suite_data(const kp_suite *suite);

/* Adds a result to `report`, with only `check` and `container` set, for each check that this run
 * makes. Checks on the same data point to the same kp_container, and so share a scan. Having
 * nothing to run is an error. */
KP_MUST_CHECK kp_status kp_suite_plan(const kp_suite *suite, const kp_run_options *options,
                                      kp_report *report, kp_error *error);

#endif

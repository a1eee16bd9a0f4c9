/* The keys and values of the JSON report, as events. */
#ifndef KP_REPORT_WALK_H
#define KP_REPORT_WALK_H

#include "model/result.h"

/* As kp_result_walk. False when `take` ended it. */
KP_MUST_CHECK bool kp_report_walk(const kp_report *report, unsigned flags, kp_event_fn take,
                                  void *context);

#endif

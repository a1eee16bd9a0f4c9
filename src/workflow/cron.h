/* Five-field cron schedules, in UTC. */
#ifndef KP_WORKFLOW_CRON_H
#define KP_WORKFLOW_CRON_H

#include "base/error.h"

/* The first time after `after`, both in epoch milliseconds. Refuses a schedule that is malformed or
 * that never comes round. */
KP_MUST_CHECK kp_status kp_cron_next(const char *cron, int64_t after, int64_t *next,
                                     kp_error *error);

#endif

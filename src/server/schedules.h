#ifndef KP_SERVER_SCHEDULES_H
#define KP_SERVER_SCHEDULES_H

#include "server/work.h"

/* Queues the operation of one schedule whose time has come. Missed times are made up with one. */
KP_MUST_CHECK kp_status srv_schedules_fire(srv_work *work, bool *had_work);

#endif

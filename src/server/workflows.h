#ifndef KP_SERVER_WORKFLOWS_H
#define KP_SERVER_WORKFLOWS_H

#include "server/work.h"

/* Runs the workflows whose time has come. */
KP_MUST_CHECK kp_status srv_workflows_run_due(srv_work *work, bool *had_work);

#endif

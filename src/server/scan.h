/* Running a datastore's active checks, a container at a time. */
#ifndef KP_SERVER_SCAN_H
#define KP_SERVER_SCAN_H

#include "server/job.h"

/* Each container's results, anomalies and webhook delivery are stored together, or not at all. */
KP_MUST_CHECK kp_status srv_scan(srv_job *job);

#endif

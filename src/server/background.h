/* The threads that work apart from requests: operations, schedules, workflows and webhooks. */
#ifndef KP_SERVER_BACKGROUND_H
#define KP_SERVER_BACKGROUND_H

#include "server/shared.h"

/* Adds to the server's `threads`, which end when it is stopping. */
KP_MUST_CHECK kp_status srv_background_start(srv_server *server, kp_error *error);

#endif

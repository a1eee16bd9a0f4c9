#ifndef KP_SERVER_LISTENER_H
#define KP_SERVER_LISTENER_H

#include "server/shared.h"

/* Listens where the options say, and sets the server's `address`. The caller closes a `listener`
 * that is not -1, even after a failure. */
KP_MUST_CHECK kp_status srv_listen(srv_server *server, int *listener, kp_error *error);

#endif

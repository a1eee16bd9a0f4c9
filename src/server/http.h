/* The socket, the limits on connections and bodies, and the headers of every answer. */
#ifndef KP_SERVER_HTTP_H
#define KP_SERVER_HTTP_H

#include "server/shared.h"

/* Sets the server's `address`. */
KP_MUST_CHECK kp_status srv_http_start(srv_server *server, kp_error *error);

/* Waits for the requests in hand. Accepts a server that never started. */
void srv_http_stop(srv_server *server);

#endif

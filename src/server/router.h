/* From a whole request to its answer. */
#ifndef KP_SERVER_ROUTER_H
#define KP_SERVER_ROUTER_H

#include "server/request.h"

/* Leaves the answer's `code` 0 only when out of memory. */
void srv_route_request(srv_request *request);

#endif

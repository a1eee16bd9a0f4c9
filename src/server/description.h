/* The OpenAPI description, and the routes that it declares. */
#ifndef KP_SERVER_DESCRIPTION_H
#define KP_SERVER_DESCRIPTION_H

#include "server/handlers.h"

typedef struct srv_route {
    const char *method;  /* in lower case */
    const char *pattern; /* such as "/anomalies/{id}" */
    srv_role role;
    const json_t *parameters;
    const json_t *body_schema; /* or NULL */
    bool needs_body;
    const srv_action *action;
} srv_route;

/* Fills in the server's description and routes. */
KP_MUST_CHECK kp_status srv_describe(srv_server *server, kp_error *error);

#endif

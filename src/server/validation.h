/* Holding a request to the JSON schemas of its route, in the keywords that openapi.yaml uses. */
#ifndef KP_SERVER_VALIDATION_H
#define KP_SERVER_VALIDATION_H

#include "server/description.h"

/* Sets the request's `parameters`, `body` and `id`, or answers 422 with what is wrong. `in_path` is
 * the text in the place of the pattern's parameter, or NULL. */
KP_MUST_CHECK kp_status srv_validate(srv_request *request, const srv_route *route,
                                     const char *in_path);

#endif

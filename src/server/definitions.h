/* A check as it is stored, made from a request, and held against its data. */
#ifndef KP_SERVER_DEFINITIONS_H
#define KP_SERVER_DEFINITIONS_H

#include "server/request.h"

typedef struct srv_check {
    int64_t container;
    const char *data; /* its container, as JSON */
    const char *status;
    json_t *definition; /* all that can change a verdict, in one spelling; a check to the library */
    json_t *details;    /* the rest */
    bool is_redefined;
} srv_check;

/* The request's check, or a new one if it has no id, with the keys of its body. */
KP_MUST_CHECK kp_status srv_check_compose(srv_request *request, srv_check *check);

/* Answers 422, at the key that is to blame, if the check makes no sense; or, `with_data`, if it
 * doesn't fit its data. */
KP_MUST_CHECK kp_status srv_check_verify(srv_request *request, const srv_check *check,
                                         bool with_data);

#endif

/* A request and its answer. A handler sees parameters and a body that fit the description. */
#ifndef KP_SERVER_REQUEST_H
#define KP_SERVER_REQUEST_H

#include "server/tokens.h"
#include "server/work.h"

#include <microhttpd.h>

typedef struct srv_answer {
    unsigned code;    /* 0 until there is one */
    const char *type; /* NULL for JSON */
    kp_buffer content;
    int file;         /* sent in place of `content`, and closed; or -1 */
    const char *name; /* to save a download under, or NULL */
    const char *allowed_methods;
} srv_answer;

typedef struct srv_request {
    srv_work work;
    const char *method;
    const char *path;
    const char *authorization; /* or NULL */
    json_t *query;             /* a list of texts for each name; NULL if one was not UTF-8 */
    kp_buffer upload;

    srv_token token;
    json_t *parameters;          /* of the path and the query, typed, with their defaults */
    json_t *body;                /* or NULL */
    int64_t id;                  /* the path's */
    const struct srv_kind *kind; /* its action's */
    srv_answer answer;
} srv_request;

/* A failure that has not set an answer is the server's own. */
typedef kp_status srv_handler(srv_request *request);

/* Both give KP_ERROR_USAGE. This one answers {"detail": message}. */
KP_MUST_CHECK KP_PRINTF(3, 4) kp_status
    srv_refuse(srv_request *request, unsigned code, const char *format, ...);

/* Answers 409. `code` tells programs the kind of conflict, and `other`, unless it is 0, the item.
 */
KP_MUST_CHECK kp_status srv_refuse_conflict(srv_request *request, const char *code, int64_t other,
                                            const char *message);

/* Answers 422 for a key of the body, or one within it, such as "references.filter". */
KP_MUST_CHECK KP_PRINTF(3, 4) kp_status
    srv_refuse_key(srv_request *request, const char *key, const char *format, ...);

/* Likewise with the message of a call that gave `status`, unless that is KP_OK or the server's own
 * failure, which it passes on. */
KP_MUST_CHECK kp_status srv_blame(srv_request *request, const char *key, kp_status status);

/* Both accept the NULL of a failed allocation. */
KP_MUST_CHECK kp_status srv_answer_text(srv_request *request, unsigned code, const char *json);
KP_MUST_CHECK kp_status srv_answer_json(srv_request *request, unsigned code, const json_t *value);

/* Waits for a turn to read data, or answers 429; then calls `read`. */
KP_MUST_CHECK kp_status srv_as_reader(srv_request *request, srv_handler *read);

/* Calls `act` on each item of the body, and answers 204. */
KP_MUST_CHECK kp_status srv_for_each(srv_request *request,
                                     kp_status (*act)(srv_request *request, const json_t *item));

#endif

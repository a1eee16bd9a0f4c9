/* Scans and syncs, as rows that wait for a background thread. */
#ifndef KP_SERVER_OPERATIONS_H
#define KP_SERVER_OPERATIONS_H

#include "server/request.h"

/* What the body asks for, as JSON to store; or answers 422. */
KP_MUST_CHECK kp_status srv_operation_request(srv_request *request, const char **json);

/* The first container that such JSON names and the datastore lacks, or NULL. */
KP_MUST_CHECK kp_status srv_unknown_container(srv_work *work, int64_t datastore, const char *json,
                                              const char **name);

/* `schedule` may be 0. */
KP_MUST_CHECK kp_status srv_operation_enqueue(srv_work *work, int64_t datastore, int64_t schedule,
                                              const char *json, int64_t *id);

/* For a server that is starting: what its forerunner left will never end by itself. */
KP_MUST_CHECK kp_status srv_fail_unfinished(kp_store *store, kp_error *error);

#define SRV_CUT_OFF "the server stopped before this had ended; run it again"

#endif

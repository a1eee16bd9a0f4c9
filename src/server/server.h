/* `keyproof serve`: the API, the page and the schedules.
 *
 * Each connection has a thread, which routes a request by openapi.yaml to a handler. Threads share
 * almost nothing but the state file: operations, their progress and aborts, schedules and webhook
 * deliveries are all rows there, which the threads of background.c pick up. Data is read only
 * through the library's public API. */
#ifndef KP_SERVER_SERVER_H
#define KP_SERVER_SERVER_H

#include "io/roots.h"

#include <keyproof/workflows.h>

typedef struct srv_options {
    const char *listen; /* HOST:PORT; port 0 takes a free one */
    const char *state;
    kp_roots roots; /* at least one */
    size_t most_scans;
    size_t most_connections;
    size_t most_body_bytes;
    size_t history_days; /* 0: forever */
    bool is_history_set; /* by the user, so it applies to what an earlier release stored too */
    kp_run_options run;  /* for its threads, memory limit and temporary folder */
    void (*log)(kp_log_level level, const char *message); /* called from any thread */
} srv_options;

typedef struct srv_server srv_server;

/* Stop the server even after a failure. */
KP_MUST_CHECK kp_status srv_start(const srv_options *options, srv_server **server, kp_error *error);

/* Such as "http://127.0.0.1:8080". */
const char *srv_address(const srv_server *server);

/* Cuts off the work in hand, and frees the server. Accepts NULL. */
void srv_stop(srv_server *server);

#endif

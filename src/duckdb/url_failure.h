/* DuckDB's messages about URLs, without their secrets and with a remedy. */
#ifndef KP_DUCKDB_URL_FAILURE_H
#define KP_DUCKDB_URL_FAILURE_H

#include "base/error.h"
#include "base/text.h"

/* Whether DuckDB's message is about an HTTP request. */
bool kp_is_url_failure(kp_text message);

/* Fills `error`, and returns its status. A URL in the message has no quote or space in it. */
KP_MUST_CHECK kp_status kp_url_failure(kp_text message, kp_error *error);

/* Whether the failure is a server's answer with this HTTP status. */
bool kp_server_answered(const kp_error *error, int http_status);

#endif

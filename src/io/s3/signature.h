/* AWS Signature Version 4. libcurl has one, but which headers it signs, and whether it puts the
 * path and the query in order first, depend on its version. */
#ifndef KP_IO_S3_SIGNATURE_H
#define KP_IO_S3_SIGNATURE_H

#include "io/http/client.h"

typedef struct kp_aws_keys {
    const char *id; /* NULL when there are none */
    const char *secret;
    const char *token; /* or NULL */
    int64_t expiry;    /* in seconds since 1970; 0 for never */
} kp_aws_keys;

typedef struct kp_signing {
    const kp_aws_keys *keys;
    const char *region;
    const char *service;
    /* With a path, escaped as kp_url_add_escaped does, and its query's parameters in order. */
    const char *url;
    kp_text body; /* of a POST */
} kp_signing;

/* Adds the headers that sign a request that is sent now. False when out of memory. */
KP_MUST_CHECK bool kp_aws_sign(const kp_signing *request, kp_http_headers *headers,
                               kp_arena *arena);

#endif

/* Where a web URL leads, as libcurl reads it. */
#ifndef KP_IO_HTTP_ORIGIN_H
#define KP_IO_HTTP_ORIGIN_H

#include "base/arena.h"

typedef struct kp_origin {
    bool is_secure;
    const char *host; /* an IPv6 address has its brackets */
    const char *port;
    const char *user; /* this and the next are decoded, or NULL */
    const char *password;
    const char *bare_url; /* without those two */
} kp_origin;

/* Loads libcurl, and readies it for use from any thread. */
KP_MUST_CHECK kp_status kp_curl_load(kp_error *error);

/* Fails unless it is a sound http:// or https:// URL. */
KP_MUST_CHECK kp_status kp_origin_of(const char *url, kp_arena *arena, kp_origin *origin,
                                     kp_error *error);

bool kp_is_same_origin(const kp_origin *a, const kp_origin *b);

#endif

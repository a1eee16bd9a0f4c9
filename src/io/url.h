/* Escapes in a URL, and showing one without its secrets. */
#ifndef KP_IO_URL_H
#define KP_IO_URL_H

#include "base/arena.h"

static inline bool kp_is_url(const char *path) {
    const size_t scheme =
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+:");
    return scheme > 1 && path[scheme - 1] == ':' && strncmp(path + scheme, "//", 2) == 0;
}

/* Whether it starts with s3:// or s3a://; and with http:// or https://. */
bool kp_url_is_in_s3(const char *url);
bool kp_url_is_on_web(const char *url);

/* Where the query of an S3 URL starts, or else its end. A question mark there is a pattern's,
 * unless a setting such as X-Amz-Signature= follows it. */
const char *kp_url_s3_query(const char *url);

/* A URL without its password and its query; any other path as it is. On the web and in S3 the
 * user's name goes too, since tokens are often given in its place. NULL when out of memory.
 *
 * A password with a bare / can't be told from a host, so model/location.c refuses such URLs. */
const char *kp_url_shown(const char *path, kp_arena *arena);

/* With %2F and the like decoded, and terminated. No `data` when out of memory. */
kp_text kp_percent_decode(kp_text text, kp_arena *arena);

/* The reverse, for all bytes but letters, digits, `-._~` and those of `kept`. */
void kp_url_add_escaped(kp_buffer *out, kp_text text, const char *kept);

#endif

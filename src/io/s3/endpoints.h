/* The addresses of AWS's services. Nothing here makes a request. */
#ifndef KP_IO_S3_ENDPOINTS_H
#define KP_IO_S3_ENDPOINTS_H

#include "base/arena.h"

/* Where a URL has the bucket's name. */
typedef enum kp_s3_style {
    KP_S3_USUAL_STYLE, /* in the host's name at AWS; elsewhere in the path */
    KP_S3_PATH_STYLE,
    KP_S3_HOST_STYLE,
} kp_s3_style;

/* Whether it can be part of a host's name, and of a signature. */
bool kp_is_region(const char *region);

/* The URL with no slash at its end, and no port that goes without saying. `origin` says in a
 * message where it came from. */
KP_MUST_CHECK kp_status kp_endpoint_read(const char *url, const char *origin, kp_arena *arena,
                                         const char **endpoint, kp_error *error);

/* AWS's own, for "s3" or "sts". This and the next give NULL when out of memory. */
const char *kp_aws_usual_endpoint(const char *service, const char *region, kp_arena *arena);

/* With no slash at its end. `endpoint` is NULL for AWS's own. */
const char *kp_s3_bucket_url(const char *endpoint, kp_s3_style style, const char *region,
                             const char *bucket, kp_arena *arena);

/* Where a container gets its keys, from the values of AWS_CONTAINER_CREDENTIALS_RELATIVE_URI and
 * _FULL_URI, either of which may be NULL. A token goes there, so plain HTTP must stay local. */
KP_MUST_CHECK kp_status kp_container_keys_url(const char *relative, const char *full,
                                              kp_arena *arena, const char **url, kp_error *error);

#endif

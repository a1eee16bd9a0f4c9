/* From a URL as a user wrote it to the one that is asked for. */
#ifndef KP_MODEL_ADDRESS_H
#define KP_MODEL_ADDRESS_H

#include "io/url.h"

static inline bool kp_is_s3(const char *path) {
    return strncmp(path, "s3://", strlen("s3://")) == 0;
}

/* Gives an s3://, http:// or https:// address, or refuses the URL. */
KP_MUST_CHECK kp_status kp_address_of(const char *url, kp_arena *arena, const char **address,
                                      kp_error *error);

/* Refuses an S3 or a web URL whose secrets can't be told from the rest. Other paths pass. */
KP_MUST_CHECK kp_status kp_address_vet(const char *path, kp_arena *arena, kp_error *error);

/* An address as reports show it. One in S3 has no secret, and all of it is the key, whatever it
 * looks like. NULL when out of memory. */
static inline const char *kp_address_shown(const char *address, kp_arena *arena) {
    return kp_is_s3(address) ? address : kp_url_shown(address, arena);
}

#endif

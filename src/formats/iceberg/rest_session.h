/* Requests to a REST catalog, as open-api/rest-catalog-open-api.yaml in apache/iceberg has them.
 *
 * Its settings are in its URL's query. No secret is taken from the environment, since it would go
 * to whatever catalog a check file names. */
#ifndef KP_FORMATS_ICEBERG_REST_SESSION_H
#define KP_FORMATS_ICEBERG_REST_SESSION_H

#include "formats/lake/storage.h"

typedef struct kp_rest_session {
    kp_source *source;
    kp_arena *arena;
    const char *root;       /* up to /v1/, and then any prefix with its slash */
    const char *separator;  /* of a namespace's levels, escaped */
    const char *headers[3]; /* ended by NULL */
    json_t *configuration;  /* the catalog's */
} kp_rest_session;

/* Signs in, and asks for the catalog's configuration. Release that even after a failure; the rest
 * is in the arena. */
KP_MUST_CHECK kp_status kp_rest_session_open(kp_source *source, const char *url, kp_arena *arena,
                                             kp_rest_session *session, kp_error *error);

/* Gets the object at a path below the root, and frees `path`. Release the reference even after a
 * failure. */
KP_MUST_CHECK kp_status kp_rest_get(const kp_rest_session *session, kp_buffer *path,
                                    json_t **answer, kp_error *error);

#endif

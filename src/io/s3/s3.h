/* Requests to S3: to which server, in which region, and with what keys.
 *
 * Keys are found at the first request, and again before they expire. A bucket that turns out to be
 * in another region is asked there from then on. Any thread may call these, with any client. */
#ifndef KP_IO_S3_S3_H
#define KP_IO_S3_S3_H

#include "io/s3/endpoints.h"
#include "io/s3/page.h"

typedef struct kp_s3 kp_s3;

/* What overrules the user's own settings, as a catalog's may. Each may be NULL. */
typedef struct kp_s3_settings {
    const char *key_id; /* with `secret`; `token` counts only with them */
    const char *secret;
    const char *token;
    const char *region;
    const char *endpoint; /* such as https://HOST */
    kp_s3_style style;
} kp_s3_settings;

/* Copies the settings. With roots, a given endpoint must be the user's own or lie within them, as
 * must its redirects. They are not copied. */
KP_MUST_CHECK kp_status kp_s3_new(const kp_s3_settings *given, kp_roots roots, kp_s3 **s3,
                                  kp_error *error);

/* Only once the clients that had its requests are closed. Accepts NULL. */
void kp_s3_free(kp_s3 *s3);

/* Makes the request one for the object at this s3://BUCKET/KEY. */
KP_MUST_CHECK kp_status kp_s3_aim(kp_s3 *s3, kp_http *http, const char *address, kp_arena *arena,
                                  kp_http_request *request, kp_error *error);

/* Words an answer that is not the wanted one, with a remedy. */
kp_status kp_s3_refusal(kp_s3 *s3, int status, kp_text body, kp_error *error);

typedef kp_status (*kp_s3_entry_fn)(void *context, const kp_s3_entry *entry, kp_error *error);

/* Asks for the first page of the objects whose addresses start like this. */
KP_MUST_CHECK kp_status kp_s3_list_start(kp_s3 *s3, kp_http *http, kp_text start,
                                         kp_http_call **first, kp_error *error);

/* Takes that call, and tells of every such object, or fails. If the server refuses the first page,
 * `status` is set to its answer. A KP_ERROR_DATA of `take` goes on from "the listing". */
KP_MUST_CHECK kp_status kp_s3_list(kp_s3 *s3, kp_http *http, kp_text start, kp_http_call *first,
                                   kp_s3_entry_fn take, void *context, int *status,
                                   kp_error *error);

#endif

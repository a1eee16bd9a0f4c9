/* What the files of this folder share.
 *
 * One thread lists and opens objects, and never while others read them. An object's version is
 * settled by its listing or its first response, and every later response must be of that version.
 */
#ifndef KP_SOURCE_OBJECTS_CONNECTION_H
#define KP_SOURCE_OBJECTS_CONNECTION_H

#include "base/text_index.h"
#include "io/spool.h"
#include "source/objects/access.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct kp_object {
    struct kp_connection *connection;
    const char *address;
    const char *name; /* for messages, once it is being opened */

    uint64_t size;        /* or KP_UNKNOWN_SIZE */
    const char *etag;     /* as the server spells it, or NULL */
    const char *modified; /* its Last-Modified, where no strong ETag tells versions apart */
    unsigned listing;     /* the number of the last that had it, or 0 */

    kp_http_call *probe; /* the first request, until its response is taken */
    uint64_t probe_size;
    bool is_open;
    bool is_encoded;    /* its Content-Encoding says that it is packed */
    kp_input *copy;     /* of all of it, if it can't be read by ranges */
    kp_input *unpacked; /* of one that is encoded, once that is needed */

    KP_VECTOR(struct kp_piece *) pieces; /* in order, and never overlapping */
} kp_object;

typedef struct kp_expected_listing {
    const char *start;
    kp_http_call *first;
} kp_expected_listing;

typedef struct kp_connection {
    const kp_source *owner;
    kp_http *http;
    kp_s3 *s3; /* NULL until it is needed */
    KP_VECTOR(kp_s3 *) own_s3;
    kp_roots roots;
    kp_spool spool; /* for copies */
    int refusal;    /* for kp_server_answered */

    kp_arena arena;
    kp_text_index places; /* of objects, by address */
    KP_VECTOR(kp_object *) objects;
    unsigned listings;
    KP_VECTOR(kp_expected_listing) expected;
    KP_VECTOR(const char *) named; /* the container's paths that may be single objects */
    size_t next_named;

    pthread_mutex_t lock;         /* for all pieces */
    TAILQ_HEAD(, kp_piece) order; /* from the one that was expected longest ago */
    size_t held;                  /* by those */
    size_t ahead;                 /* as in a kp_input; three times as much is held */
    size_t piece_size;
} kp_connection;

/* The same object for the same address. NULL when out of memory. */
kp_object *kp_object_at(kp_connection *connection, const char *address);

/* Likewise, ready to be asked for. It must lie within the source's roots. */
KP_MUST_CHECK kp_status kp_object_find(kp_source *source, const char *address, kp_object **object,
                                       kp_error *error);

/* Asks for the object in the version that is known, if one is. */
KP_MUST_CHECK kp_status kp_object_request(const kp_object *object, kp_http_request request,
                                          kp_http_call **call, kp_error *error);

/* Waits, and fails unless the response holds bytes of that version. `response` is set whenever the
 * server has answered. */
KP_MUST_CHECK kp_status kp_object_await(const kp_object *object, kp_http_call *call,
                                        const kp_http_response **response, kp_error *error);

/* Puts the object's name before the message of a failure. */
kp_status kp_object_fault(const kp_object *object, kp_status status, kp_error *error);

bool kp_is_strong_etag(const char *etag);

/* The response's Content-Encoding, or NULL unless that names a way of packing. */
const char *kp_content_packing(const kp_http_response *response);

#endif

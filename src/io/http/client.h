/* HTTP requests, many at once, through libcurl.
 *
 * Call order: kp_http_open; then kp_http_fetch, or kp_http_start and later kp_http_wait; then
 * kp_http_release for each call; kp_http_close. Any thread may make those between the first and the
 * last. A thread of the client's own moves all transfers on, over connections that it keeps.
 *
 * A request is tried again, after a pause that doubles, when the server is busy or failing (408,
 * 429, 5xx), or the connection breaks, stalls or ends early. The request's headers and its URL's
 * user and password go only to the scheme, host and port that it names, wherever it is redirected.
 * A body is never decoded. No message holds a URL or a header, since they may hold secrets. */
#ifndef KP_IO_HTTP_CLIENT_H
#define KP_IO_HTTP_CLIENT_H

#include "base/poll.h"
#include "base/vector.h"
#include "io/roots.h"

#include <stdint.h>

typedef struct kp_http kp_http;
typedef struct kp_http_call kp_http_call;

#define KP_UNKNOWN_SIZE UINT64_MAX

typedef struct kp_http_response {
    int status;
    kp_buffer body;   /* terminated; only its start if the status is not 2xx */
    int spill;        /* a temporary file that has the body instead, or -1 */
    uint64_t size;    /* of the body, wherever it is */
    uint64_t start;   /* of the body within the resource */
    uint64_t total;   /* of the resource, or KP_UNKNOWN_SIZE */
    bool may_be_cut;  /* only the connection's end marked the body's */
    kp_buffer fields; /* for kp_http_header */
} kp_http_response;

/* The header's value, or NULL. */
const char *kp_http_header(const kp_http_response *response, const char *name);

/* Whether the status says that the server is busy or failing. */
static inline bool kp_http_is_failing(int status) {
    return status == 408 || status == 429 || (status / 100 == 5 && status != 501 && status != 505);
}

/* Lines such as "Accept: text/csv". */
typedef KP_VECTOR(const char *) kp_http_headers;

/* For requests whose address and headers depend on the moment. The client's thread calls these. */
typedef struct kp_http_signer {
    /* Before each attempt, replaces the request's URL and adds headers. Nothing that it adds
     * follows a redirect. False when out of memory. */
    bool (*sign)(void *context, const char **url, kp_http_headers *headers, kp_arena *arena);
    /* Whether a refusal has taught it to sign the URL better. It gets one more attempt. */
    bool (*learn)(void *context, const char *url, const kp_http_response *response);
    void *context;
} kp_http_signer;

/* No `size` for all of the resource. */
typedef struct kp_http_range {
    uint64_t offset;
    uint64_t size;
    bool is_at_end; /* the last `size` bytes */
} kp_http_range;

/* Only `url` and `most_bytes` are needed. A call keeps copies of the first four, and all that the
 * others point at must last as long as the client. */
typedef struct kp_http_request {
    const char *url;
    const char *const *headers; /* ended by NULL */
    kp_text body;               /* makes it a POST */
    const char *if_match;       /* an ETag; unlike the headers, it follows any redirect */

    const char *method; /* in place of POST */
    /* From a server that ignores it, the range is cut out, unless there is a `spill_folder`. */
    kp_http_range range;
    size_t most_bytes;        /* of a body in memory; with 0, the body is only counted */
    const char *spill_folder; /* a longer body goes there, and else is an error */
    kp_roots roots;           /* that a redirect must stay within */
    kp_http_signer signer;

    const char *authorities; /* the file of those to trust; by default SSL_CERT_FILE's */
    bool trusts_system_too;  /* beside that file, at the cost of reading it for each connection */
    bool ignores_redirects;  /* the response is then the redirect itself */
    bool ignores_proxies;
    unsigned most_attempts; /* by default 8 */
    unsigned most_seconds;  /* for an attempt; by default any, while bytes keep coming */
} kp_http_request;

/* Loads libcurl. `poll` is called by whoever waits. Close the client only after a success. */
KP_MUST_CHECK kp_status kp_http_open(kp_poll poll, kp_http **http, kp_error *error);

kp_poll kp_http_poll_of(const kp_http *http);

/* Every call must have been released. Accepts NULL. */
void kp_http_close(kp_http *http);

/* Calls start in this order, as connections come free. */
KP_MUST_CHECK kp_status kp_http_start(kp_http *http, const kp_http_request *request,
                                      kp_http_call **call, kp_error *error);

/* Succeeds when the server has answered whole, with any status. The response lasts until the call
 * is released. Several threads may wait for one call, which then starts before all others. */
KP_MUST_CHECK kp_status kp_http_wait(kp_http_call *call, const kp_http_response **response,
                                     kp_error *error);

/* Whether kp_http_wait would return at once. */
bool kp_http_has_ended(kp_http_call *call);

/* Returns when any call ends, or after this long. */
void kp_http_pause(kp_http *http, int milliseconds);

/* Gives the call up if it is still under way. Accepts NULL. */
void kp_http_release(kp_http_call *call);

/* One request, waited for. The body is terminated, and lies in the arena. */
KP_MUST_CHECK kp_status kp_http_fetch(kp_http *http, const kp_http_request *request,
                                      kp_arena *arena, int *status, kp_text *body, kp_error *error);

#endif

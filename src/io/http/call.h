/* What client.c, which schedules calls, shares with attempt.c, which makes them. */
#ifndef KP_IO_HTTP_CALL_H
#define KP_IO_HTTP_CALL_H

#include "io/http/client.h"

#include <curl/curl.h>
#include <sys/queue.h>

typedef enum kp_call_state { KP_CALL_QUEUED, KP_CALL_RUNNING, KP_CALL_ENDED } kp_call_state;

struct kp_http_call {
    kp_http *http;
    kp_arena arena;
    kp_http_request request;

    /* Under the client's lock. */
    TAILQ_ENTRY(kp_http_call) link;
    kp_call_state state;
    bool is_released;

    /* The rest is the client's thread's, until the call has ended. */
    const char *location; /* where it was last redirected, or NULL */
    const char *url;      /* of this attempt */
    bool is_abroad;       /* a redirect has left the request's origin */
    bool has_learnt;
    unsigned redirects;
    unsigned failures;

    CURL *curl;
    bool has_headers; /* all of them */
    bool has_body;    /* what the headers say of it is known */
    bool has_enough;  /* the transfer was stopped, as no more is wanted */
    uint64_t skipped; /* bytes still to pass over */
    uint64_t wanted;  /* bytes to keep at most, or that a range says it has */
    kp_http_response response;
    kp_error failure;
};

/* Sets up `curl` for the call's next attempt, or else sets `failure`. */
void kp_attempt_begin(kp_http_call *call, CURL *curl);

enum { KP_NO_MORE_ATTEMPTS = -1 };

/* The milliseconds to wait before the next attempt, if there is one. */
int64_t kp_attempt_end(kp_http_call *call, CURLcode outcome);

/* Leaves it empty, and ready for use. */
void kp_response_clear(kp_http_response *response);

/* libcurl's callbacks, which fill the call's response. */
size_t kp_response_take_header(const char *line, size_t one, size_t size, void *context);
size_t kp_response_take_body(const char *bytes, size_t one, size_t size, void *context);

/* The transfer's outcome, once the body has been held to what the headers said of it. */
CURLcode kp_response_finish(kp_http_call *call, CURLcode outcome);

#endif

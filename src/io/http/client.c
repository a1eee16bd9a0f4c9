/* Calls wait in a queue for one of a fixed number of lanes, and keep it through all their attempts
 * and the pauses between. So a server that asks for less gets less.
 *
 * Only the client's thread touches libcurl's handles and the lanes. It starts with the first call.
 * A call is freed by whoever releases it, or by that thread if it is running then. */
#include "io/http/client.h"

#include "base/clock.h"
#include "io/http/call.h"
#include "io/http/origin.h"

#include <pthread.h>
#include <signal.h>

enum { LANES = 64, IDLE_MS = 1000 };

typedef struct lane {
    kp_http_call *call; /* or NULL */
    CURL *curl;
    bool is_sending;
    int64_t due; /* of the next attempt */
} lane;

struct kp_http {
    kp_poll poll;
    CURLM *multi;
    lane lanes[LANES];

    pthread_mutex_t lock;
    pthread_cond_t ended;
    TAILQ_HEAD(, kp_http_call) queue;
    pthread_t thread;
    bool has_thread;
    bool is_closing;
};

static void free_call(kp_http_call *call) {
    kp_response_clear(&call->response);
    kp_arena_free(&call->arena);
    free(call);
}

/* ---- The client's thread ---- */

static void stop_sending(kp_http *http, lane *own) {
    if (own->is_sending) {
        (void)curl_multi_remove_handle(http->multi, own->curl);
    }
    own->is_sending = false;
}

static void end_call(kp_http *http, lane *own) {
    kp_http_call *call = own->call;
    stop_sending(http, own);
    own->call = NULL;
    pthread_mutex_lock(&http->lock);
    call->state = KP_CALL_ENDED;
    const bool is_released = call->is_released;
    pthread_cond_broadcast(&http->ended);
    pthread_mutex_unlock(&http->lock);
    if (is_released) {
        free_call(call);
    }
}

static void send_attempt(kp_http *http, lane *own) {
    kp_http_call *call = own->call;
    own->curl = own->curl != NULL ? own->curl : curl_easy_init();
    if (own->curl != NULL) {
        kp_attempt_begin(call, own->curl);
        (void)curl_easy_setopt(own->curl, CURLOPT_PRIVATE, own);
    }
    if (call->failure.status == KP_OK) {
        own->is_sending = own->curl != NULL && curl_multi_add_handle(http->multi, own->curl) == 0;
        (void)(own->is_sending ? KP_OK : KP_FAIL_MEMORY(&call->failure));
    }
    if (!own->is_sending) {
        end_call(http, own);
    }
}

/* Gives each free lane a call, and marks those whose calls were given up. False once closing. */
static bool deal(kp_http *http, bool is_unwanted[LANES]) {
    pthread_mutex_lock(&http->lock);
    for (size_t index = 0; index < LANES; index++) {
        lane *own = &http->lanes[index];
        if (own->call == NULL && !TAILQ_EMPTY(&http->queue)) {
            own->call = TAILQ_FIRST(&http->queue);
            own->call->state = KP_CALL_RUNNING;
            own->due = 0;
            TAILQ_REMOVE(&http->queue, own->call, link);
        }
        is_unwanted[index] = own->call != NULL && own->call->is_released;
    }
    const bool goes_on = !http->is_closing;
    pthread_mutex_unlock(&http->lock);
    return goes_on;
}

/* The milliseconds until a lane next needs attention. */
static int64_t tend_lanes(kp_http *http, const bool is_unwanted[LANES]) {
    const int64_t now = kp_milliseconds(CLOCK_MONOTONIC);
    int64_t wait = IDLE_MS;
    for (size_t index = 0; index < LANES; index++) {
        lane *own = &http->lanes[index];
        if (own->call == NULL) {
            continue;
        }
        if (is_unwanted[index]) {
            end_call(http, own);
        } else if (!own->is_sending && own->due <= now) {
            send_attempt(http, own);
        }
        wait = own->is_sending ? wait : own->call != NULL ? KP_MIN(wait, own->due - now) : 0;
    }
    return wait;
}

/* Whether any attempt has ended. */
static bool transfer(kp_http *http) {
    int count = 0;
    const bool has_failed = curl_multi_perform(http->multi, &count) != CURLM_OK;
    bool has_ended = false;
    for (const CURLMsg *end; (end = curl_multi_info_read(http->multi, &count)) != NULL;) {
        lane *own = NULL;
        (void)curl_easy_getinfo(end->easy_handle, CURLINFO_PRIVATE, (char **)&own);
        const int64_t pause = kp_attempt_end(own->call, end->data.result);
        stop_sending(http, own);
        own->due = kp_milliseconds(CLOCK_MONOTONIC) + pause;
        if (pause == KP_NO_MORE_ATTEMPTS) {
            end_call(http, own);
        }
        has_ended = true;
    }
    for (lane *own = http->lanes; has_failed && own < http->lanes + LANES; own++) {
        if (own->is_sending) {
            (void)KP_FAIL_MEMORY(&own->call->failure);
            end_call(http, own);
        }
    }
    return has_ended || has_failed;
}

static void *serve(void *context) {
    kp_http *http = context;
    for (bool goes_on = true; goes_on;) {
        bool is_unwanted[LANES];
        goes_on = deal(http, is_unwanted);
        const int64_t wait = tend_lanes(http, is_unwanted);
        if (goes_on && !transfer(http)) {
            (void)curl_multi_poll(http->multi, NULL, 0, (int)wait, NULL);
        }
    }
    for (size_t index = 0; index < LANES; index++) {
        curl_easy_cleanup(http->lanes[index].curl);
    }
    /* Here, since closing a connection may raise SIGPIPE. */
    (void)curl_multi_cleanup(http->multi);
    return NULL;
}

/* ---- Other threads ---- */

kp_status kp_http_open(kp_poll poll, kp_http **http, kp_error *error) {
    KP_TRY(kp_curl_load(error));
    kp_http *made = malloc(sizeof *made);
    KP_TRY_ALLOC(made, error);
    *made = (kp_http){poll, curl_multi_init(), .lock = PTHREAD_MUTEX_INITIALIZER,
                      .ended = PTHREAD_COND_INITIALIZER};
    if (made->multi == NULL) {
        free(made);
        return KP_FAIL_MEMORY(error);
    }
    (void)curl_multi_setopt(made->multi, CURLMOPT_MAXCONNECTS, (long)LANES + LANES / 2);
    TAILQ_INIT(&made->queue);
    *http = made;
    return KP_OK;
}

kp_poll kp_http_poll_of(const kp_http *http) {
    return http->poll;
}

void kp_http_close(kp_http *http) {
    if (http == NULL) {
        return;
    }
    if (http->has_thread) {
        pthread_mutex_lock(&http->lock);
        http->is_closing = true;
        (void)curl_multi_wakeup(http->multi);
        pthread_mutex_unlock(&http->lock);
        (void)pthread_join(http->thread, NULL);
    } else {
        (void)curl_multi_cleanup(http->multi);
    }
    free(http);
}

/* It takes no signal, so a broken connection can't end the process. */
static bool start_thread(kp_http *http) {
    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool has_started = pthread_create(&http->thread, NULL, serve, http) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

static bool copy_text(const char **text, kp_arena *arena) {
    return *text == NULL || (*text = kp_arena_string(arena, *text)) != NULL;
}

static bool copy_request(kp_http_request *request, kp_arena *arena) {
    size_t count = 0;
    while (request->headers != NULL && request->headers[count] != NULL) {
        count++;
    }
    const char **headers = KP_NEW(arena, const char *, count + 1);
    bool is_whole =
        headers != NULL && copy_text(&request->url, arena) && copy_text(&request->if_match, arena);
    for (size_t index = 0; is_whole && index < count; index++) {
        headers[index] = request->headers[index];
        is_whole = copy_text(&headers[index], arena);
    }
    request->headers = headers;
    return is_whole && (request->body.data == NULL ||
                        (request->body.data = kp_arena_text(arena, request->body)) != NULL);
}

kp_status kp_http_start(kp_http *http, const kp_http_request *request, kp_http_call **call,
                        kp_error *error) {
    kp_http_call *made = calloc(1, sizeof *made);
    KP_TRY_ALLOC(made, error);
    made->http = http;
    made->request = *request;
    made->response.spill = -1;
    bool is_queued = copy_request(&made->request, &made->arena);
    pthread_mutex_lock(&http->lock);
    http->has_thread = http->has_thread || start_thread(http);
    is_queued = is_queued && http->has_thread;
    if (is_queued) {
        TAILQ_INSERT_TAIL(&http->queue, made, link);
    }
    pthread_mutex_unlock(&http->lock);
    if (!is_queued) {
        free_call(made);
        return KP_FAIL_MEMORY(error);
    }
    (void)curl_multi_wakeup(http->multi);
    *call = made;
    return KP_OK;
}

static struct timespec deadline_in(int milliseconds) {
    const int64_t then = kp_milliseconds(CLOCK_MONOTONIC) + milliseconds;
    return (struct timespec){then / 1000, then % 1000 * 1000000};
}

/* Needs the lock. False at the deadline. */
static bool await_an_end(kp_http *http, const struct timespec *deadline) {
    return pthread_cond_clockwait(&http->ended, &http->lock, CLOCK_MONOTONIC, deadline) == 0;
}

/* Whether the call has ended, after a moment at most. */
static bool await_call(kp_http_call *call) {
    kp_http *http = call->http;
    const struct timespec deadline = deadline_in(KP_POLL_MS);
    pthread_mutex_lock(&http->lock);
    if (call->state == KP_CALL_QUEUED) {
        TAILQ_REMOVE(&http->queue, call, link);
        TAILQ_INSERT_HEAD(&http->queue, call, link);
    }
    while (call->state != KP_CALL_ENDED && await_an_end(http, &deadline)) {
    }
    const bool has_ended = call->state == KP_CALL_ENDED;
    pthread_mutex_unlock(&http->lock);
    return has_ended;
}

kp_status kp_http_wait(kp_http_call *call, const kp_http_response **response, kp_error *error) {
    while (!await_call(call)) {
        KP_TRY(kp_poll_once(call->http->poll, error));
    }
    *response = &call->response;
    const kp_status status = call->failure.status;
    if (status != KP_OK) {
        *error = call->failure;
    }
    return status;
}

bool kp_http_has_ended(kp_http_call *call) {
    pthread_mutex_lock(&call->http->lock);
    const bool has_ended = call->state == KP_CALL_ENDED;
    pthread_mutex_unlock(&call->http->lock);
    return has_ended;
}

void kp_http_pause(kp_http *http, int milliseconds) {
    const struct timespec deadline = deadline_in(milliseconds);
    pthread_mutex_lock(&http->lock);
    (void)await_an_end(http, &deadline);
    pthread_mutex_unlock(&http->lock);
}

void kp_http_release(kp_http_call *call) {
    if (call == NULL) {
        return;
    }
    kp_http *http = call->http;
    pthread_mutex_lock(&http->lock);
    const kp_call_state state = call->state;
    call->is_released = true;
    if (state == KP_CALL_QUEUED) {
        TAILQ_REMOVE(&http->queue, call, link);
    }
    pthread_mutex_unlock(&http->lock);
    if (state == KP_CALL_RUNNING) {
        (void)curl_multi_wakeup(http->multi);
    } else {
        free_call(call);
    }
}

kp_status kp_http_fetch(kp_http *http, const kp_http_request *request, kp_arena *arena, int *status,
                        kp_text *body, kp_error *error) {
    kp_http_call *call = NULL;
    KP_TRY(kp_poll_once(http->poll, error));
    KP_TRY(kp_http_start(http, request, &call, error));
    const kp_http_response *response = NULL;
    const kp_status outcome = kp_http_wait(call, &response, error);
    if (outcome == KP_OK) {
        *status = response->status;
        *body =
            (kp_text){kp_arena_text(arena, kp_buffer_text(&response->body)), response->body.size};
    }
    kp_http_release(call);
    KP_TRY(outcome);
    KP_TRY_ALLOC(body->data, error);
    return KP_OK;
}

/* One attempt at a call: what is sent, and whether its outcome is the last word. Redirects are
 * followed here and not by libcurl, which would send our own headers to any host. */
#include "base/environment.h"
#include "base/random.h"
#include "io/http/call.h"
#include "io/http/origin.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    USUAL_ATTEMPTS = 8,
    MOST_REDIRECTS = 10,
    FIRST_PAUSE_MS = 50,
    LONGEST_PAUSE_MS = 30000,
    CONNECT_SECONDS = 15,
    STALL_SECONDS = 30,
    RECEIVE_BYTES = 128 << 10,
};

/* The wheel's libcurl knows only where Debian keeps them. */
static const char *system_authorities(void) {
    static const char *const files[] = {
        "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    for (size_t index = 0; index < KP_COUNT(files); index++) {
        if (access(files[index], R_OK) == 0) {
            return files[index];
        }
    }
    return NULL;
}

static void set_trust(CURL *curl, const kp_http_request *request) {
    const char *file = request->authorities;
    file = file != NULL ? file : kp_variable("SSL_CERT_FILE");
    file = file != NULL ? file : system_authorities();
    const char *folder = kp_variable("SSL_CERT_DIR");
    if (file != NULL || folder != NULL) {
        (void)curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    }
    /* Only without a folder do connections share what was read of the file. */
    if (folder != NULL || (file != NULL && !request->trusts_system_too)) {
        (void)curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
    }
}

/* For one that is itself reached by https, whatever the request's scheme. */
static void trust_proxy(CURL *curl) {
    const char *file = kp_variable("SSL_CERT_FILE");
    (void)curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, file != NULL ? file : system_authorities());
}

static void set_options(kp_http_call *call, const kp_origin *origin) {
    const kp_http_request *request = &call->request;
    CURL *curl = call->curl;
    (void)curl_easy_setopt(curl, CURLOPT_USERAGENT, "keyproof");
    (void)curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    /* Several connections carry more than one does, which HTTP/2 would share. */
    (void)curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    (void)curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "identity");
    (void)curl_easy_setopt(curl, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    (void)curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, (long)(request->signer.sign != NULL));
    (void)curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    (void)curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)request->most_seconds);
    (void)curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    (void)curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    (void)curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    (void)curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
    (void)curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, kp_response_take_header);
    (void)curl_easy_setopt(curl, CURLOPT_HEADERDATA, call);
    (void)curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, kp_response_take_body);
    (void)curl_easy_setopt(curl, CURLOPT_WRITEDATA, call);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Or giving up would wait for a name's lookup, and so would all the other calls. */
    (void)curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
#endif
    if (request->ignores_proxies) {
        (void)curl_easy_setopt(curl, CURLOPT_PROXY, "");
    }
    if (request->body.data != NULL) {
        (void)curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        (void)curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.data);
        (void)curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    }
    if (origin->is_secure) {
        set_trust(curl, request);
    }
    trust_proxy(curl);
}

static bool set_range(kp_http_call *call) {
    const kp_http_range range = call->request.range;
    char text[48];
    if (range.is_at_end) {
        (void)snprintf(text, sizeof text, "-%" PRIu64, range.size);
    } else {
        (void)snprintf(text, sizeof text, "%" PRIu64 "-%" PRIu64, range.offset,
                       range.offset + range.size - 1);
    }
    return range.size == 0 || curl_easy_setopt(call->curl, CURLOPT_RANGE, text) == CURLE_OK;
}

static bool list_headers(kp_http_call *call, kp_http_headers *headers) {
    const kp_http_request *request = &call->request;
    bool is_whole = KP_PUSH(*headers, "Expect:");
    if (request->if_match != NULL) {
        const char *line = kp_arena_printf(&call->arena, "If-Match: %s", request->if_match);
        is_whole = is_whole && line != NULL && KP_PUSH(*headers, line);
    }
    for (const char *const *line = request->headers; !call->is_abroad && *line != NULL; line++) {
        is_whole = is_whole && KP_PUSH(*headers, *line);
    }
    call->url = call->location != NULL ? call->location : request->url;
    return is_whole &&
           (call->location != NULL || request->signer.sign == NULL ||
            request->signer.sign(request->signer.context, &call->url, headers, &call->arena));
}

static kp_status set_headers(kp_http_call *call, kp_http_headers *headers, kp_error *error) {
    KP_TRY_ALLOC(list_headers(call, headers), error);
    struct curl_slist *list = KP_NEW(&call->arena, struct curl_slist, headers->count);
    KP_TRY_ALLOC(list, error);
    for (size_t index = 0; index < headers->count; index++) {
        if (strpbrk(headers->items[index], "\r\n") != NULL) {
            return KP_FAIL(error, KP_ERROR_USAGE, "a key or a token holds a line break; remove it");
        }
        list[index] = (struct curl_slist){(char *)headers->items[index],
                                          index + 1 < headers->count ? &list[index + 1] : NULL};
    }
    (void)curl_easy_setopt(call->curl, CURLOPT_HTTPHEADER, list);
    return KP_OK;
}

static kp_status begin(kp_http_call *call, kp_error *error) {
    kp_http_headers headers = {0};
    const kp_status status = set_headers(call, &headers, error);
    free((void *)headers.items);
    KP_TRY(status);
    kp_origin origin;
    KP_TRY(kp_origin_of(call->url, &call->arena, &origin, error));
    kp_origin login = origin;
    if (call->location != NULL && !call->is_abroad && origin.user == NULL) {
        KP_TRY(kp_origin_of(call->request.url, &call->arena, &login, error));
    }
    set_options(call, &origin);
    /* libcurl would carry a login in the URL over to a relative redirect. */
    KP_TRY_ALLOC(curl_easy_setopt(call->curl, CURLOPT_URL, origin.bare_url) == CURLE_OK &&
                     curl_easy_setopt(call->curl, CURLOPT_USERNAME, login.user) == CURLE_OK &&
                     curl_easy_setopt(call->curl, CURLOPT_PASSWORD, login.password) == CURLE_OK &&
                     set_range(call),
                 error);
    return KP_OK;
}

void kp_attempt_begin(kp_http_call *call, CURL *curl) {
    curl_easy_reset(curl);
    call->curl = curl;
    call->has_headers = call->has_body = call->has_enough = false;
    kp_response_clear(&call->response);
    (void)begin(call, &call->failure);
}

static kp_status redirect(kp_http_call *call, const char *location, kp_error *error) {
    const kp_http_request *request = &call->request;
    kp_origin from;
    kp_origin to;
    KP_TRY(kp_origin_of(call->url, &call->arena, &from, error));
    if (kp_origin_of(location, &call->arena, &to, error) != KP_OK ||
        (from.is_secure && !to.is_secure)) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the server redirects to an address that is not %s; name the final address "
                       "itself",
                       from.is_secure ? "https://" : "http:// or https://");
    }
    if (kp_roots_admit(request->roots, location, error) != KP_OK) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the server redirects to an address outside the data roots; add that with "
                       "--data-root");
    }
    call->is_abroad |= request->signer.sign != NULL || !kp_is_same_origin(&from, &to);
    /* A body may hold a secret too. */
    if (request->body.data != NULL && call->is_abroad) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the server redirects to another, which is sent no credentials; name the "
                       "final address itself");
    }
    if (++call->redirects > MOST_REDIRECTS) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the server redirects more than %d times; check the address",
                       MOST_REDIRECTS);
    }
    call->location = kp_arena_string(&call->arena, location);
    KP_TRY_ALLOC(call->location, error);
    return KP_OK;
}

/* How many attempts a failure uses up; 0 when another would fail alike. Those that take long, or
 * that seldom pass, count for more. */
static unsigned weight_of(CURLcode outcome, int status) {
    switch (outcome) {
    case CURLE_OK:
        return kp_http_is_failing(status);
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_OPERATION_TIMEDOUT:
        return 3;
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return 2;
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return 1;
    default:
        return 0;
    }
}

/* libcurl's own longer messages may quote the URL, so they are not used. */
static kp_status explain(const kp_http_call *call, CURLcode outcome, kp_error *error) {
    const bool is_signed = call->request.signer.sign != NULL;
    const char *variable = is_signed ? "AWS_CA_BUNDLE or SSL_CERT_FILE" : "SSL_CERT_FILE";
    switch (outcome) {
    case CURLE_OK:
        return KP_OK;
    case CURLE_OUT_OF_MEMORY:
        return KP_FAIL_MEMORY(error);
    case CURLE_PEER_FAILED_VERIFICATION:
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the server's certificate is not trusted, has expired, or is another "
                       "host's; for a private authority, name its file in %s",
                       variable);
    case CURLE_SSL_CACERT_BADFILE:
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the file of certificate authorities can't be read; check %s, or install "
                       "ca-certificates",
                       variable);
    case CURLE_PARTIAL_FILE:
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the server's answer was cut short; check the network, and run again");
    default:
        return KP_FAIL(error, KP_ERROR_SYSTEM, "%s; check the network and the address%s",
                       curl_easy_strerror(outcome), is_signed ? ", and AWS_ENDPOINT_URL" : "");
    }
}

/* Chance keeps calls that failed together from coming back together. */
static int64_t pause_after(const kp_http_call *call) {
    const uint64_t usual = (uint64_t)FIRST_PAUSE_MS << KP_MIN(call->failures - 1, 16U);
    const uint64_t jitter = kp_random() % (usual / 2);
    curl_off_t asked = 0;
    (void)curl_easy_getinfo(call->curl, CURLINFO_RETRY_AFTER, &asked);
    const int64_t least = asked > 0 ? KP_MIN(asked, LONGEST_PAUSE_MS) * 1000 : 0;
    return KP_MIN(KP_MAX((int64_t)usual / 2, least) + (int64_t)jitter, LONGEST_PAUSE_MS);
}

int64_t kp_attempt_end(kp_http_call *call, CURLcode outcome) {
    const kp_http_request *request = &call->request;
    outcome = kp_response_finish(call, outcome);
    if (call->failure.status != KP_OK) {
        return KP_NO_MORE_ATTEMPTS;
    }
    const int status = outcome == CURLE_OK ? call->response.status : 0;
    if (status >= 300 && request->signer.learn != NULL && !call->has_learnt &&
        call->location == NULL &&
        request->signer.learn(request->signer.context, request->url, &call->response)) {
        call->has_learnt = true;
        return 0;
    }
    const char *location = NULL;
    (void)curl_easy_getinfo(call->curl, CURLINFO_REDIRECT_URL, &location);
    if (status / 100 == 3 && location != NULL && !request->ignores_redirects) {
        return redirect(call, location, &call->failure) == KP_OK ? 0 : KP_NO_MORE_ATTEMPTS;
    }
    const unsigned weight = weight_of(outcome, status);
    call->failures += weight;
    if (weight == 0 ||
        call->failures >= (request->most_attempts > 0 ? request->most_attempts : USUAL_ATTEMPTS)) {
        (void)explain(call, outcome, &call->failure);
        return KP_NO_MORE_ATTEMPTS;
    }
    /* Where it was redirected may have been good for only a moment. */
    call->location = NULL;
    call->is_abroad = false;
    call->redirects = 0;
    return pause_after(call);
}

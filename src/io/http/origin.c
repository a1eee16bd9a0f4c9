#include "io/http/origin.h"

#include "base/on_demand.h"
#include "io/url.h"

#include <curl/curl.h>
#include <pthread.h>
#include <strings.h>

static CURLcode start_outcome;

static void start_curl(void) {
    start_outcome = curl_global_init(CURL_GLOBAL_DEFAULT);
}

kp_status kp_curl_load(kp_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    KP_TRY(kp_library_load(&kp_library_curl, "libcurl", error));
    return pthread_once(&once, start_curl) == 0 && start_outcome == CURLE_OK
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_SYSTEM, "can't start libcurl; reinstall it");
}

/* False when the part is there but can't be had. */
static bool take_part(CURLU *parsed, CURLUPart which, unsigned flags, kp_arena *arena,
                      const char **part) {
    char *text = NULL;
    const CURLUcode code = curl_url_get(parsed, which, &text, flags);
    *part = code == CURLUE_OK ? kp_arena_string(arena, text) : NULL;
    curl_free(text);
    return *part != NULL || code == CURLUE_NO_USER || code == CURLUE_NO_PASSWORD;
}

kp_status kp_origin_of(const char *url, kp_arena *arena, kp_origin *origin, kp_error *error) {
    KP_TRY(kp_curl_load(error));
    CURLU *parsed = curl_url();
    KP_TRY_ALLOC(parsed, error);
    origin->is_secure = strncasecmp(url, "https:", strlen("https:")) == 0;
    const bool is_sound =
        kp_url_is_on_web(url) &&
        curl_url_set(parsed, CURLUPART_URL, url, CURLU_PATH_AS_IS) == CURLUE_OK &&
        take_part(parsed, CURLUPART_HOST, 0, arena, &origin->host) &&
        take_part(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT, arena, &origin->port) &&
        take_part(parsed, CURLUPART_USER, CURLU_URLDECODE, arena, &origin->user) &&
        take_part(parsed, CURLUPART_PASSWORD, CURLU_URLDECODE, arena, &origin->password) &&
        curl_url_set(parsed, CURLUPART_USER, NULL, 0) == CURLUE_OK &&
        curl_url_set(parsed, CURLUPART_PASSWORD, NULL, 0) == CURLUE_OK &&
        take_part(parsed, CURLUPART_URL, 0, arena, &origin->bare_url);
    curl_url_cleanup(parsed);
    return is_sound ? KP_OK
                    : KP_FAIL(error, KP_ERROR_USAGE,
                              "the address is not a valid http:// or https:// URL; correct it");
}

bool kp_is_same_origin(const kp_origin *a, const kp_origin *b) {
    return a->is_secure == b->is_secure && strcasecmp(a->host, b->host) == 0 &&
           strcmp(a->port, b->port) == 0;
}

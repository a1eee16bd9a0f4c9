#include "duckdb/url_failure.h"

#include "io/url.h"

#include <stdio.h>

static const char *find(kp_text text, const char *word) {
    return memmem(text.data, text.size, word, strlen(word));
}

bool kp_is_url_failure(kp_text message) {
    return find(message, "http://") != NULL || find(message, "https://") != NULL ||
           find(message, "HTTP ") != NULL || find(message, "ETag on reading") != NULL;
}

static bool tells_status(const char *message, int http_status) {
    static const char *const leads[] = {"HTTP ", "\": ", "status code: "};
    for (size_t index = 0; index < KP_COUNT(leads); index++) {
        char words[32];
        (void)snprintf(words, sizeof words, "%s%d", leads[index], http_status);
        if (strstr(message, words) != NULL) {
            return true;
        }
    }
    return false;
}

static const char *remedy_for(const char *message) {
    if (tells_status(message, 401) || tells_status(message, 403)) {
        return "for s3://, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to keys that may list "
               "and read it; a signed URL may have expired";
    }
    if (tells_status(message, 404)) {
        return "check the address";
    }
    if (tells_status(message, 301) || tells_status(message, 400)) {
        return "for s3://, check AWS_REGION and AWS_SESSION_TOKEN";
    }
    if (strstr(message, "certificate") != NULL || strstr(message, "SSL") != NULL) {
        return "if a private authority signed the server's certificate, name its file in "
               "SSL_CERT_FILE, or for s3:// in AWS_CA_BUNDLE";
    }
    return "check the address, the network and for s3:// AWS_ENDPOINT_URL, and run again";
}

static kp_status explain(const char *message, kp_error *error) {
    static const char changed[] = "ETag on reading file \"";
    const char *name = strstr(message, changed);
    if (name != NULL) {
        name += strlen(changed);
        char shown[sizeof error->message];
        (void)snprintf(shown, sizeof shown, "%.*s", (int)strcspn(name, "\""), name);
        return KP_FAIL_CHANGED(error, shown);
    }
    if (strstr(message, "range requests") != NULL) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the server sends only whole files, and this one is too large to hold; "
                       "download it first, or raise --memory-limit");
    }
    /* When a server refuses both HEAD and a range, DuckDB loses its answer. */
    if (strstr(message, "(HTTP 0 ") != NULL) {
        return KP_FAIL(error, KP_ERROR_SYSTEM,
                       "the server refused it; check the address and its password, or sign the URL "
                       "again if it has expired");
    }
    size_t size = strlen(message);
    while (size > 0 && strchr(".: ", message[size - 1]) != NULL) {
        size--;
    }
    return KP_FAIL(error, KP_ERROR_SYSTEM, "%.*s; %s", (int)size, message, remedy_for(message));
}

kp_status kp_url_failure(kp_text message, kp_error *error) {
    /* S3's answer to a bad signature repeats the request, with its session token. */
    const char *answer = find(message, " <");
    kp_buffer whole = {0};
    kp_buffer shown = {0};
    kp_buffer_append(&whole, message.data,
                     answer != NULL ? (size_t)(answer - message.data) : message.size);
    if (kp_buffer_string(&whole) != NULL) {
        kp_url_add_masked(&shown, whole.data);
    }
    const kp_status status = !whole.failed && kp_buffer_string(&shown) != NULL
                                 ? explain(shown.data, error)
                                 : KP_FAIL_MEMORY(error);
    kp_buffer_free(&whole);
    kp_buffer_free(&shown);
    return status;
}

bool kp_server_answered(const kp_error *error, int http_status) {
    return error->status == KP_ERROR_SYSTEM && tells_status(error->message, http_status);
}

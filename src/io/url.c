#include "io/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static bool has_scheme(const char *url, const char *scheme) {
    return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

bool kp_url_is_in_s3(const char *url) {
    return has_scheme(url, "s3://") || has_scheme(url, "s3a://");
}

bool kp_url_is_on_web(const char *url) {
    return has_scheme(url, "https://") || has_scheme(url, "http://");
}

/* The first of `signs` before `end`, or else `end`. */
static const char *find(const char *at, const char *end, const char *signs) {
    while (at < end && strchr(signs, *at) == NULL) {
        at++;
    }
    return at;
}

static const char *s3_query(const char *at, const char *end) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz3-_";
    for (; (at = find(at, end, "?")) < end; at++) {
        const size_t size = strspn(at + 1, letters);
        if (size > 0 && at[1 + size] == '=') {
            break;
        }
    }
    return at;
}

const char *kp_url_s3_query(const char *url) {
    return s3_query(url, url + strlen(url));
}

static void add_shown(kp_buffer *out, const char *url, const char *end) {
    const bool is_on_web = kp_url_is_on_web(url);
    const bool is_in_s3 = kp_url_is_in_s3(url);
    const char *authority = strstr(url, "://") + strlen("://");
    /* libpq lets a password have a bare question mark. */
    const char *path = find(authority, end, is_on_web ? "/?#" : "/");
    const char *user_end = memrchr(authority, '@', (size_t)(path - authority));
    const char *host = user_end != NULL ? user_end + 1 : authority;
    kp_buffer_append(out, url, (size_t)(authority - url));
    if (user_end != NULL && !is_on_web && !is_in_s3) {
        kp_buffer_append(out, authority, (size_t)(find(authority, end, ":@?") - authority));
        kp_buffer_add(out, "@");
    }
    const char *query = is_in_s3 ? s3_query(host, end) : find(host, end, is_on_web ? "?#" : "?");
    kp_buffer_append(out, host, (size_t)(query - host));
}

const char *kp_url_shown(const char *path, kp_arena *arena) {
    if (!kp_is_url(path)) {
        return path;
    }
    kp_buffer shown = {0};
    add_shown(&shown, path, path + strlen(path));
    return kp_arena_take(arena, &shown);
}

static bool is_escape(kp_text text, size_t at) {
    return text.data[at] == '%' && at + 2 < text.size &&
           isxdigit((unsigned char)text.data[at + 1]) && isxdigit((unsigned char)text.data[at + 2]);
}

kp_text kp_percent_decode(kp_text text, kp_arena *arena) {
    char *bytes = kp_arena_text(arena, text);
    size_t size = 0;
    for (size_t at = 0; bytes != NULL && at < text.size; at++) {
        const bool escapes = is_escape(text, at);
        bytes[size++] =
            (char)(escapes ? strtol((char[]){text.data[at + 1], text.data[at + 2], 0}, NULL, 16)
                           : text.data[at]);
        at += escapes ? 2 : 0;
    }
    if (bytes != NULL) {
        bytes[size] = '\0';
    }
    return (kp_text){bytes, size};
}

void kp_url_add_escaped(kp_buffer *out, kp_text text, const char *kept) {
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    for (size_t at = 0; at < text.size; at++) {
        const char byte = text.data[at];
        if (byte != '\0' && (strchr(plain, byte) != NULL || strchr(kept, byte) != NULL)) {
            kp_buffer_add_byte(out, byte);
        } else {
            kp_buffer_printf(out, "%%%02X", (unsigned char)byte);
        }
    }
}

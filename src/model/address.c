#include "model/address.h"

#include "model/location.h"

static bool has_scheme(const char *url, const char *scheme) {
    return strncmp(url, scheme, strlen(scheme)) == 0;
}

static bool is_in_s3(const char *url) {
    return has_scheme(url, "s3://") || has_scheme(url, "s3a://");
}

static bool is_on_web(const char *url) {
    return has_scheme(url, "https://") || has_scheme(url, "http://");
}

/* A question mark is a pattern's, unless a setting such as X-Amz-Signature= follows it. */
static bool has_query(const char *key) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz3-_";
    for (const char *mark = strchr(key, '?'); mark != NULL; mark = strchr(mark + 1, '?')) {
        const size_t size = strspn(mark + 1, letters);
        if (size > 0 && mark[1 + size] == '=') {
            return true;
        }
    }
    return false;
}

static kp_status s3_address(const char *bucket, kp_arena *arena, const char **address,
                            kp_error *error) {
    const size_t size = strcspn(bucket, "/");
    /* The URL is not repeated: what is wrong with it may be a secret. */
    if (size == 0 || strcspn(bucket, ":@*?[{\\ ") < size || has_query(bucket)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "an S3 path is s3://BUCKET/KEY, with one bucket and no password or query; "
                       "give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    *address = kp_arena_printf(arena, "s3://%s%s", bucket, bucket[size] == '\0' ? "/" : "");
    KP_TRY_ALLOC(*address, error);
    return KP_OK;
}

/* With quotes and spaces escaped, the end of a URL can be found in a message. */
static kp_status web_address(const char *url, kp_arena *arena, const char **address,
                             kp_error *error) {
    const char *authority = strstr(url, "://") + strlen("://");
    const size_t size = strcspn(authority, "/?#");
    const char *user_end = memchr(authority, '@', size);
    const char *host = user_end != NULL ? user_end + 1 : authority;
    const char *port = memchr(host, host[0] == '[' ? ']' : ':', (size_t)(authority + size - host));
    port = port != NULL ? port + strspn(port, "]:") : authority + size;
    /* A part of the password would pass for the host, and so be shown. */
    if (size == 0 || port + strspn(port, "0123456789") != authority + size ||
        memchr(host, '@', (size_t)(authority + size - host)) != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the URL has no valid host and port; in a name or a password, write %%40 "
                       "for @, %%2F for /, %%3F for ? and %%23 for #");
    }
    kp_buffer text = {0};
    for (const char *at = url; *at != '\0' && *at != '#'; at++) {
        const unsigned char byte = (unsigned char)*at;
        kp_buffer_add(&text, at == authority + size && byte != '/' ? "/" : "");
        if (byte <= ' ' || byte > '~' || strchr("'\"<>", byte) != NULL) {
            kp_buffer_printf(&text, "%%%02X", byte);
        } else {
            kp_buffer_add_byte(&text, *at);
        }
    }
    *address = kp_arena_take(arena, &text);
    KP_TRY_ALLOC(*address, error);
    return KP_OK;
}

kp_status kp_address_of(const char *url, kp_arena *arena, const char **address, kp_error *error) {
    const char *mark = strstr(url, "://");
    if (is_in_s3(url)) {
        return s3_address(mark + strlen("://"), arena, address, error);
    }
    if (is_on_web(url)) {
        return web_address(url, arena, address, error);
    }
    return KP_FAIL(error, KP_ERROR_USAGE, "%.*s:// paths are read only with --engine spark; %s",
                   (int)(mark - url), url,
                   has_scheme(url, "file://") ? "without it, give the plain path"
                                              : "without it, a URL starts with s3:// or https://");
}

kp_status kp_address_vet(const char *path, kp_arena *arena, kp_error *error) {
    return is_in_s3(path) || is_on_web(path) ? kp_address_of(path, arena, &path, error) : KP_OK;
}

const char *kp_address_shown(const char *address, kp_arena *arena) {
    if (!kp_is_url(address) || is_in_s3(address)) {
        return address;
    }
    if (!is_on_web(address)) {
        return kp_url_shown(address, arena);
    }
    /* A user's name goes too, since tokens are often given in its place. */
    const char *authority = strstr(address, "://") + strlen("://");
    const char *user_end = memchr(authority, '@', strcspn(authority, "/?#"));
    const char *host = user_end != NULL ? user_end + 1 : authority;
    return kp_arena_printf(arena, "%.*s%.*s", (int)(authority - address), address,
                           (int)strcspn(host, "?#"), host);
}

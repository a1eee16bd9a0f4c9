#include "model/address.h"

static kp_status s3_address(const char *bucket, kp_arena *arena, const char **address,
                            kp_error *error) {
    const size_t size = strcspn(bucket, "/");
    /* The URL is not repeated: what is wrong with it may be a secret. */
    if (size == 0 || strcspn(bucket, ":@*?[{\\ ") < size || *kp_url_s3_query(bucket) != '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "an S3 path is s3://BUCKET/KEY, with one bucket and no password or query; "
                       "give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    *address = kp_arena_printf(arena, "s3://%s%s", bucket, bucket[size] == '\0' ? "/" : "");
    KP_TRY_ALLOC(*address, error);
    return KP_OK;
}

/* Escapes what a browser would, such as a space. */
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
    if (kp_url_is_in_s3(url)) {
        return s3_address(mark + strlen("://"), arena, address, error);
    }
    if (kp_url_is_on_web(url)) {
        return web_address(url, arena, address, error);
    }
    return KP_FAIL(error, KP_ERROR_USAGE, "%.*s:// paths are read only with --engine spark; %s",
                   (int)(mark - url), url,
                   strncmp(url, "file://", strlen("file://")) == 0
                       ? "without it, give the plain path"
                       : "without it, a URL starts with s3:// or https://");
}

kp_status kp_address_vet(const char *path, kp_arena *arena, kp_error *error) {
    return kp_url_is_in_s3(path) || kp_url_is_on_web(path)
               ? kp_address_of(path, arena, &path, error)
               : KP_OK;
}

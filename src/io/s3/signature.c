#include "io/s3/signature.h"

#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <time.h>

typedef struct digest {
    uint8_t bytes[SHA256_DIGEST_SIZE];
} digest;

typedef struct hex_digest {
    char text[2 * SHA256_DIGEST_SIZE + 1];
} hex_digest;

static hex_digest hex_of(digest value) {
    hex_digest hex = {""};
    base16_encode_update(hex.text, sizeof value.bytes, value.bytes);
    return hex;
}

static hex_digest hash_of(kp_text text) {
    struct sha256_ctx state;
    digest value;
    sha256_init(&state);
    sha256_update(&state, text.size, (const uint8_t *)(text.data != NULL ? text.data : ""));
    sha256_digest(&state, sizeof value.bytes, value.bytes);
    return hex_of(value);
}

static digest hmac(const void *key, size_t key_size, const char *message) {
    struct hmac_sha256_ctx state;
    digest value;
    hmac_sha256_set_key(&state, key_size, key);
    hmac_sha256_update(&state, strlen(message), (const uint8_t *)message);
    hmac_sha256_digest(&state, sizeof value.bytes, value.bytes);
    return value;
}

static bool add_header(const char *line, kp_http_headers *headers) {
    return line != NULL && KP_PUSH(*headers, line);
}

/* The request in the form that is hashed. Adds the headers that it signs, and gives their names. */
static const char *canonical_request(const kp_signing *request, const char *moment,
                                     const char **names, kp_http_headers *headers,
                                     kp_arena *arena) {
    const char *host = strstr(request->url, "://") + strlen("://");
    const char *path = host + strcspn(host, "/");
    const char *query = path + strcspn(path, "?");
    const hex_digest body = hash_of(request->body);
    const char *const fields[][2] = {
        {"host", kp_arena_text(arena, (kp_text){host, (size_t)(path - host)})},
        {"x-amz-content-sha256", body.text},
        {"x-amz-date", moment},
        {"x-amz-security-token", request->keys->token}};
    kp_buffer text = {.failed = fields[0][1] == NULL};
    kp_buffer list = {0};
    kp_buffer_printf(&text, "%s\n%.*s\n%s\n", request->body.data != NULL ? "POST" : "GET",
                     (int)(query - path), path, query + (*query == '?'));
    for (size_t index = 0; index < KP_COUNT(fields) && fields[index][1] != NULL; index++) {
        const char *const *field = fields[index];
        kp_buffer_printf(&text, "%s:%s\n", field[0], field[1]);
        kp_buffer_printf(&list, "%s%s", index > 0 ? ";" : "", field[0]);
        text.failed |= !add_header(kp_arena_printf(arena, "%s: %s", field[0], field[1]), headers);
    }
    *names = kp_arena_take(arena, &list);
    text.failed |= *names == NULL;
    kp_buffer_printf(&text, "\n%s\n%s", *names != NULL ? *names : "", body.text);
    return kp_arena_take(arena, &text);
}

bool kp_aws_sign(const kp_signing *request, kp_http_headers *headers, kp_arena *arena) {
    const time_t now = time(NULL);
    struct tm parts = {0};
    char day[16];
    char moment[32];
    (void)gmtime_r(&now, &parts);
    (void)strftime(day, sizeof day, "%Y%m%d", &parts);
    (void)strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ", &parts);
    const char *names = NULL;
    const char *canonical = canonical_request(request, moment, &names, headers, arena);
    const char *secret = kp_arena_printf(arena, "AWS4%s", request->keys->secret);
    const char *scope =
        kp_arena_printf(arena, "%s/%s/%s/aws4_request", day, request->region, request->service);
    if (canonical == NULL || secret == NULL || scope == NULL) {
        return false;
    }
    const char *const steps[] = {request->region, request->service, "aws4_request",
                                 kp_arena_printf(arena, "AWS4-HMAC-SHA256\n%s\n%s\n%s", moment,
                                                 scope, hash_of(kp_text_of(canonical)).text)};
    digest key = hmac(secret, strlen(secret), day);
    for (size_t index = 0; index < KP_COUNT(steps); index++) {
        if (steps[index] == NULL) {
            return false;
        }
        key = hmac(key.bytes, sizeof key.bytes, steps[index]);
    }
    return add_header(
        kp_arena_printf(
            arena,
            "Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
            request->keys->id, scope, names, hex_of(key).text),
        headers);
}

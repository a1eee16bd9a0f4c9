#include "io/s3/endpoints.h"

#include "io/http/origin.h"
#include "io/url.h"

#include <arpa/inet.h>
#include <strings.h>

#define HOST_BYTES "abcdefghijklmnopqrstuvwxyz0123456789-"

static bool has_only(const char *text, const char *bytes) {
    enum { LONGEST_LABEL = 63 };
    const size_t size = strspn(text, bytes);
    return size > 0 && size <= LONGEST_LABEL && text[size] == '\0';
}

bool kp_is_region(const char *region) {
    return has_only(region, HOST_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
}

kp_status kp_endpoint_read(const char *url, const char *origin, kp_arena *arena,
                           const char **endpoint, kp_error *error) {
    const char *host = kp_url_is_on_web(url) ? strstr(url, "://") + strlen("://") : "";
    const char *path = host + strcspn(host, "/");
    if (path == host || strpbrk(url, "@?#'\"\\ \t\r\n") != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s is not a server's address; write it like https://HOST or "
                       "http://HOST:PORT",
                       origin);
    }
    char *server = kp_arena_text(arena, (kp_text){url, (size_t)(path - url)});
    KP_TRY_ALLOC(server, error);
    if (kp_ends_with(server, host == url + strlen("http://") ? ":80" : ":443")) {
        *strrchr(server, ':') = '\0';
    }
    size_t size = strlen(path);
    while (size > 0 && path[size - 1] == '/') {
        size--;
    }
    *endpoint = kp_arena_printf(arena, "%s%.*s", server, (int)size, path);
    KP_TRY_ALLOC(*endpoint, error);
    return KP_OK;
}

const char *kp_aws_usual_endpoint(const char *service, const char *region, kp_arena *arena) {
    static const char *const domains[][2] = {{"cn-", "amazonaws.com.cn"},
                                             {"eusc-", "amazonaws.eu"},
                                             {"us-iso-", "c2s.ic.gov"},
                                             {"us-isob-", "sc2s.sgov.gov"},
                                             {"", "amazonaws.com"}};
    size_t index = 0;
    while (strncmp(region, domains[index][0], strlen(domains[index][0])) != 0) {
        index++;
    }
    return kp_arena_printf(arena, "https://%s.%s.%s", service, region, domains[index][1]);
}

const char *kp_s3_bucket_url(const char *endpoint, kp_s3_style style, const char *region,
                             const char *bucket, kp_arena *arena) {
    /* Other servers seldom have a host for each bucket, and no certificate covers a dotted one. */
    const bool is_in_host =
        has_only(bucket, HOST_BYTES) &&
        (endpoint == NULL ? style != KP_S3_PATH_STYLE : style == KP_S3_HOST_STYLE);
    endpoint = endpoint != NULL ? endpoint : kp_aws_usual_endpoint("s3", region, arena);
    if (endpoint == NULL) {
        return NULL;
    }
    const char *host = strstr(endpoint, "://") + strlen("://");
    const bool is_number = host[0] == '[' || strspn(host, "0123456789.") == strcspn(host, ":/");
    return is_in_host && !is_number
               ? kp_arena_printf(arena, "%.*s%s.%s", (int)(host - endpoint), endpoint, bucket, host)
               : kp_arena_printf(arena, "%s/%s", endpoint, bucket);
}

/* Loopback, and the agents of ECS and EKS. */
static bool is_local(const char *host) {
    static const char *const hosts[] = {"localhost", "[::1]", "169.254.170.2", "169.254.170.23",
                                        "[fd00:ec2::23]"};
    struct in_addr address;
    bool is_found = inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127;
    for (size_t index = 0; index < KP_COUNT(hosts); index++) {
        is_found |= strcasecmp(host, hosts[index]) == 0;
    }
    return is_found;
}

kp_status kp_container_keys_url(const char *relative, const char *full, kp_arena *arena,
                                const char **url, kp_error *error) {
    if (relative != NULL) {
        *url = kp_arena_printf(arena, "http://169.254.170.2/%s", relative + (relative[0] == '/'));
        KP_TRY_ALLOC(*url, error);
        return KP_OK;
    }
    kp_origin origin;
    *url = full;
    KP_TRY(kp_curl_load(error));
    if (full == NULL || kp_origin_of(full, arena, &origin, error) != KP_OK ||
        (!origin.is_secure && !is_local(origin.host))) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "AWS_CONTAINER_CREDENTIALS_FULL_URI must start with https://, or lead to "
                       "loopback or to the agent of ECS or EKS; correct it");
    }
    return KP_OK;
}

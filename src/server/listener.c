#include "server/listener.h"

#include <netdb.h>

static kp_status look_up(srv_server *server, struct addrinfo **found, kp_error *error) {
    const char *given = server->options.listen;
    const char *colon = strrchr(given, ':');
    char *end = NULL;
    if (colon == NULL || colon == given || strtoul(colon + 1, &end, 10) > UINT16_MAX ||
        end == colon + 1 || *end != '\0') {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--listen takes a host and a port, such as 127.0.0.1:8080, not '%s'", given);
    }
    const size_t brackets = given[0] == '[' && colon[-1] == ']';
    const char *host = kp_arena_text(
        &server->arena, (kp_text){given + brackets, (size_t)(colon - given) - 2 * brackets});
    KP_TRY_ALLOC(host, error);
    const int code =
        getaddrinfo(host, colon + 1, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);
    return code == 0 ? KP_OK
                     : KP_FAIL(error, KP_ERROR_USAGE, "can't listen on %s: %s; check --listen",
                               given, gai_strerror(code));
}

static kp_status name_address(srv_server *server, int listener, kp_error *error) {
    struct sockaddr_storage bound = {0};
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    if (getsockname(listener, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        return KP_FAIL_ERRNO(error, "can't tell the address of %s", server->options.listen);
    }
    server->address = kp_arena_printf(
        &server->arena, bound.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host,
        port);
    KP_TRY_ALLOC(server->address, error);
    if (strncmp(host, "127.", strlen("127.")) != 0 && strcmp(host, "::1") != 0) {
        srv_log(
            server, KP_LOG_WARNING,
            "%s is not loopback, and tokens travel in clear text; put a proxy with TLS in front",
            host);
    }
    return KP_OK;
}

kp_status srv_listen(srv_server *server, int *listener, kp_error *error) {
    struct addrinfo *found = NULL;
    KP_TRY(look_up(server, &found, error));
    *listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const bool listens =
        *listener >= 0 &&
        setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(*listener, found->ai_addr, found->ai_addrlen) == 0 &&
        listen(*listener, SOMAXCONN) == 0;
    const kp_status status =
        listens ? KP_OK
                : KP_FAIL(error, KP_ERROR_SYSTEM,
                          "can't listen on %s: %m; choose another address with --listen",
                          server->options.listen);
    freeaddrinfo(found);
    return listens ? name_address(server, *listener, error) : status;
}

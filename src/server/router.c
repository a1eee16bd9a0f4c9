#include "server/router.h"

#include "server/page.h"
#include "server/validation.h"

#include <ctype.h>
#include <strings.h>

#define API "/api"
#define BEARER "Bearer "

/* A pattern has one parameter at most, whose text this sets. */
static bool matches(const char *pattern, const char *path, kp_text *parameter) {
    const size_t start = strcspn(pattern, "{");
    if (pattern[start] == '\0') {
        return strcmp(pattern, path) == 0;
    }
    if (strncmp(pattern, path, start) != 0) {
        return false;
    }
    *parameter = (kp_text){path + start, strcspn(path + start, "/")};
    return parameter->size > 0 &&
           strcmp(strchr(pattern, '}') + 1, parameter->data + parameter->size) == 0;
}

/* The description puts a literal path before a pattern that would match it too. */
static kp_status find_route(srv_request *request, const srv_route **found, kp_text *parameter) {
    const srv_route *route = request->work.server->routes.items;
    const srv_route *end = route + request->work.server->routes.count;
    while (route < end && !matches(route->pattern, request->path + strlen(API), parameter)) {
        route++;
    }
    if (route == end) {
        return srv_refuse(request, MHD_HTTP_NOT_FOUND,
                          "there is no route %.200s; " API "/openapi.json lists them",
                          request->path);
    }
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    kp_buffer allowed = {0};
    for (const char *pattern = route->pattern; route < end && route->pattern == pattern; route++) {
        *found = strcasecmp(route->method, method) == 0 ? route : *found;
        kp_buffer_add(&allowed, allowed.size > 0 ? ", " : "");
        for (const char *letter = route->method; *letter != '\0'; letter++) {
            kp_buffer_add_byte(&allowed, (char)toupper(*letter));
        }
    }
    request->answer.allowed_methods = kp_arena_take(&request->work.arena, &allowed);
    KP_TRY_ALLOC(request->answer.allowed_methods, &request->work.error);
    return *found != NULL ? KP_OK
                          : srv_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "%.200s takes only %s",
                                       request->path, request->answer.allowed_methods);
}

static kp_status admit(srv_request *request, srv_role needed) {
    srv_work *work = &request->work;
    const srv_token *token = &request->token;
    if (request->authorization == NULL ||
        strncasecmp(request->authorization, BEARER, strlen(BEARER)) != 0) {
        return srv_refuse(request, MHD_HTTP_UNAUTHORIZED,
                          "send the header 'Authorization: Bearer TOKEN'; 'keyproof token create' "
                          "makes a token");
    }
    KP_TRY(srv_borrow_store(work->server, &work->store, &work->error));
    KP_TRY(srv_token_find(work->store, request->authorization + strlen(BEARER), &work->arena,
                          &request->token, &work->error));
    const bool has_expired = token->expires != 0 && token->expires <= srv_now();
    if (token->role == SRV_NOBODY || token->revoked != 0 || has_expired) {
        return srv_refuse(request, MHD_HTTP_UNAUTHORIZED,
                          "the token %s; 'keyproof token create' makes another",
                          token->revoked != 0 ? "has been revoked"
                          : has_expired       ? "has expired"
                                              : "is unknown to this server");
    }
    if (token->role < needed) {
        return srv_refuse(request, MHD_HTTP_FORBIDDEN,
                          "this needs an %s's token, and this one's role is %s",
                          srv_role_name(needed), srv_role_name(token->role));
    }
    return KP_OK;
}

static kp_status act(srv_request *request, const srv_action *action) {
    srv_work *work = &request->work;
    request->kind = action->kind;
    switch (action->manner) {
    case SRV_READS_STATE:
        KP_TRY(kp_sql_script(work->store, "BEGIN", &work->error));
        return kp_store_end(work->store, action->handle(request), &work->error);
    case SRV_WRITES_STATE:
        KP_TRY(SRV_ATOMICALLY(work, action->handle(request)));
        srv_announce(work->server);
        return KP_OK;
    case SRV_READS_DATA:
        return srv_as_reader(request, action->handle);
    case SRV_ON_ITS_OWN:
        break;
    }
    return action->handle(request);
}

static kp_status serve_api(srv_request *request) {
    const srv_route *route = NULL;
    kp_text parameter = {"", 0};
    KP_TRY(find_route(request, &route, &parameter));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a refusal is never KP_OK */
    if (route->role != SRV_NOBODY) {
        KP_TRY(admit(request, route->role));
    }
    const char *in_path = kp_arena_text(&request->work.arena, parameter);
    KP_TRY_ALLOC(in_path, &request->work.error);
    KP_TRY(srv_validate(request, route, in_path));
    return act(request, route->action);
}

void srv_route_request(srv_request *request) {
    srv_work *work = &request->work;
    const kp_status status = strncmp(request->path, API "/", strlen(API "/")) == 0
                                 ? serve_api(request)
                                 : srv_serve_page(request);
    /* A commit may fail after its handler has answered. */
    if (status != KP_OK && request->answer.code < MHD_HTTP_BAD_REQUEST) {
        const char *cause =
            work->server->is_stopping ? "the server is stopping; try again" : work->error.message;
        srv_log(work->server, KP_LOG_ERROR, "%s %.200s: %s", request->method, request->path, cause);
        request->answer.code = 0;
        const kp_status refused = srv_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", cause);
        (void)refused;
    } else if (status == KP_OK && strcmp(request->method, "GET") != 0 && request->token.id != 0) {
        srv_log(work->server, KP_LOG_INFO, "%s %.200s by %s", request->method, request->path,
                request->token.name);
    }
    srv_return_store(work->server, work->store);
    work->store = NULL;
}

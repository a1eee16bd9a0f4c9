#include "server/http.h"

#include "server/listener.h"
#include "server/router.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    IDLE_SECONDS = 30,
    SPARE_CONNECTIONS = 64, /* past the limit, to be told of it; any more are closed unanswered */
    MOST_DISCARDED = 64 << 20, /* of a body past the limit, so that its sender hears the answer */
};

typedef struct exchange {
    srv_request request;
    size_t body_bytes;
} exchange;

static void count_connection(void *context, struct MHD_Connection *connection, void **is_spare,
                             enum MHD_ConnectionNotificationCode event) {
    (void)connection;
    srv_server *server = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        /* Only the daemon's own thread adds, so the limit is exact. */
        *is_spare = server->connections >= server->options.most_connections ? server : NULL;
    }
    if (*is_spare == NULL) {
        (void)atomic_fetch_add(&server->connections,
                               event == MHD_CONNECTION_NOTIFY_STARTED ? 1 : SIZE_MAX);
    }
}

static enum MHD_Result add_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                    size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    srv_request *request = context;
    value = value != NULL ? value : "";
    if (json_object_get(request->query, name) == NULL) {
        (void)json_object_set_new(request->query, name, json_array());
    }
    if (strlen(name) != name_size || strlen(value) != value_size ||
        json_array_append_new(json_object_get(request->query, name), json_string(value)) != 0) {
        request->query = NULL;
    }
    return request->query != NULL ? MHD_YES : MHD_NO;
}

static struct MHD_Response *make_response(srv_answer *answer) {
    struct stat facts;
    if (answer->file < 0) {
        const kp_text content = kp_buffer_text(&answer->content);
        return MHD_create_response_from_buffer(content.size, (void *)content.data,
                                               MHD_RESPMEM_PERSISTENT);
    }
    struct MHD_Response *response =
        fstat(answer->file, &facts) == 0
            ? MHD_create_response_from_fd64((uint64_t)facts.st_size, answer->file)
            : NULL;
    answer->file = response != NULL ? -1 : answer->file;
    return response;
}

static enum MHD_Result send_answer(struct MHD_Connection *connection, srv_request *request) {
    srv_answer *answer = &request->answer;
    const unsigned code = answer->code;
    const bool is_busy = code == MHD_HTTP_TOO_MANY_REQUESTS || code == MHD_HTTP_SERVICE_UNAVAILABLE;
    const char *const headers[][2] = {
        {"Content-Type", code == MHD_HTTP_NO_CONTENT ? NULL
                         : answer->type != NULL      ? answer->type
                                                     : "application/json"},
        {"Content-Disposition",
         answer->name != NULL
             ? kp_arena_printf(&request->work.arena, "attachment; filename=\"%s\"", answer->name)
             : NULL},
        {"Allow", code == MHD_HTTP_METHOD_NOT_ALLOWED ? answer->allowed_methods : NULL},
        {"WWW-Authenticate", code == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {"Retry-After", is_busy ? "5" : NULL},
        {"Connection", code == MHD_HTTP_SERVICE_UNAVAILABLE ? "close" : NULL},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Content-Security-Policy",
         "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    };
    struct MHD_Response *response =
        code != 0 && !answer->content.failed ? make_response(answer) : NULL;
    bool is_made = response != NULL;
    for (size_t index = 0; is_made && index < KP_COUNT(headers); index++) {
        is_made = headers[index][1] == NULL ||
                  MHD_add_response_header(response, headers[index][0], headers[index][1]);
    }
    const enum MHD_Result result =
        is_made ? MHD_queue_response(connection, code, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static kp_status enforce_limits(struct MHD_Connection *connection, exchange *state) {
    const srv_options *options = &state->request.work.server->options;
    if (MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context) {
        return srv_refuse(&state->request, MHD_HTTP_SERVICE_UNAVAILABLE,
                          "the server has its limit of %zu connections; try again, or raise "
                          "--max-connections",
                          options->most_connections);
    }
    if (state->body_bytes > options->most_body_bytes) {
        return srv_refuse(&state->request, MHD_HTTP_CONTENT_TOO_LARGE,
                          "the body is over the limit of %zu bytes; send less, or raise --max-body",
                          options->most_body_bytes);
    }
    KP_TRY_ALLOC(!state->request.upload.failed, &state->request.work.error);
    return KP_OK;
}

static enum MHD_Result answer(struct MHD_Connection *connection, exchange *state) {
    srv_request *request = &state->request;
    if (enforce_limits(connection, state) == KP_OK) {
        request->authorization =
            MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization");
        request->query = srv_hold(&request->work, json_object());
        (void)MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_argument, request);
        srv_route_request(request);
    }
    return send_answer(connection, request);
}

/* Called once with the headers, once for each part of the body, and once at its end. */
static enum MHD_Result take_request(void *context, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *part, size_t *part_size, void **slot) {
    (void)version;
    srv_server *server = context;
    exchange *state = *slot;
    const size_t limit = server->options.most_body_bytes;
    if (state == NULL) {
        if ((*slot = state = malloc(sizeof *state)) == NULL) {
            return MHD_NO;
        }
        *state = (exchange){
            .request = {.work.server = server, .method = method, .path = path, .answer.file = -1}};
        const char *length =
            MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
        if (length == NULL || strtoull(length, NULL, 10) <= limit + MOST_DISCARDED) {
            return MHD_YES;
        }
        state->body_bytes = SIZE_MAX;
    }
    if (*part_size == 0) {
        return answer(connection, state);
    }
    state->body_bytes += *part_size;
    kp_buffer_append(&state->request.upload, part, state->body_bytes <= limit ? *part_size : 0);
    *part_size = 0;
    return state->body_bytes <= limit + MOST_DISCARDED ? MHD_YES : MHD_NO;
}

static void end_request(void *context, struct MHD_Connection *connection, void **slot,
                        enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    exchange *state = *slot;
    if (state == NULL) {
        return;
    }
    if (state->request.answer.file >= 0) {
        (void)close(state->request.answer.file);
    }
    kp_buffer_free(&state->request.upload);
    kp_buffer_free(&state->request.answer.content);
    srv_work_clear(&state->request.work);
    free(state);
    *slot = NULL;
}

kp_status srv_http_start(srv_server *server, kp_error *error) {
    int listener = -1;
    kp_status status = srv_listen(server, &listener, error);
    if (status == KP_OK) {
        server->daemon = MHD_start_daemon(
            MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL,
            NULL, take_request, server, MHD_OPTION_LISTEN_SOCKET, listener,
            MHD_OPTION_CONNECTION_LIMIT,
            (unsigned)(server->options.most_connections + SPARE_CONNECTIONS),
            MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_CONNECTION,
            count_connection, server, MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
            MHD_OPTION_END);
        status = server->daemon != NULL ? KP_OK : KP_FAIL_ERRNO(error, "can't start serving");
    }
    if (status != KP_OK && listener >= 0) {
        (void)close(listener);
    }
    return status;
}

void srv_http_stop(srv_server *server) {
    if (server->daemon != NULL) {
        MHD_stop_daemon(server->daemon);
    }
}

#include "server/request.h"

#include "server/advice.h"

#include <inttypes.h>
#include <stdarg.h>

enum { PATIENCE_SECONDS = 20 };

kp_status srv_answer_text(srv_request *request, unsigned code, const char *json) {
    KP_TRY_ALLOC(json, &request->work.error);
    request->answer.code = code;
    request->answer.type = NULL;
    request->answer.content.size = 0;
    kp_buffer_add(&request->answer.content, json);
    return KP_OK;
}

kp_status srv_answer_json(srv_request *request, unsigned code, const json_t *value) {
    return srv_answer_text(request, code, srv_dump(&request->work, value, 0));
}

KP_PRINTF(2, 0) static json_t *compose(srv_work *work, const char *format, va_list arguments) {
    char message[sizeof work->error.message];
    (void)vsnprintf(message, sizeof message, format, arguments);
    return srv_message(work, message);
}

static kp_status refuse_with(srv_request *request, unsigned code, json_t *problem) {
    KP_TRY(srv_answer_json(request, code, srv_hold(&request->work, problem)));
    return KP_ERROR_USAGE;
}

kp_status srv_refuse(srv_request *request, unsigned code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *message = compose(&request->work, format, arguments);
    va_end(arguments);
    return refuse_with(request, code, json_pack("{sO}", "detail", message));
}

/* Qualytics' client finds the other item by the end of `detail`. */
kp_status srv_refuse_conflict(srv_request *request, const char *code, int64_t other,
                              const char *message) {
    const char *detail =
        other != 0 ? kp_arena_printf(&request->work.arena, "%s, id: %" PRId64, message, other)
                   : message;
    return refuse_with(request, MHD_HTTP_CONFLICT,
                       json_pack("{ss ss so*}", "detail", detail, "code", code, "id",
                                 other != 0 ? json_integer(other) : NULL));
}

kp_status srv_refuse_key(srv_request *request, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *message = compose(&request->work, format, arguments);
    va_end(arguments);
    const char *dot = strchr(key, '.');
    return refuse_with(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                       json_pack("{s[{s[s s% s*] sO ss}]}", "detail", "loc", "body", key,
                                 strcspn(key, "."), dot != NULL ? dot + 1 : NULL, "msg", message,
                                 "type", "value_error"));
}

kp_status srv_blame(srv_request *request, const char *key, kp_status status) {
    if (status == KP_OK || status == KP_ERROR_CANCELLED) {
        return status;
    }
    const json_t *advice = srv_advice(&request->work, request->work.error.message);
    KP_TRY_ALLOC(advice, &request->work.error);
    return srv_refuse_key(request, key, "%s", json_string_value(advice));
}

kp_status srv_as_reader(srv_request *request, srv_handler *read) {
    sem_t *readers = &request->work.server->readers;
    struct timespec deadline = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (sem_clockwait(readers, CLOCK_MONOTONIC, &deadline) != 0) {
        return srv_refuse(request, MHD_HTTP_TOO_MANY_REQUESTS,
                          "%d other requests are reading data; try again when one has ended",
                          SRV_MOST_READERS);
    }
    const kp_status status = read(request);
    (void)sem_post(readers);
    return status;
}

kp_status srv_for_each(srv_request *request,
                       kp_status (*act)(srv_request *request, const json_t *item)) {
    for (size_t index = 0; index < json_array_size(request->body); index++) {
        KP_TRY(act(request, json_array_get(request->body, index)));
    }
    request->answer.code = MHD_HTTP_NO_CONTENT;
    return KP_OK;
}

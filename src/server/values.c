#include "server/values.h"

static json_t *string_of(srv_work *work, kp_text text) {
    text = kp_arena_valid_text(&work->arena, text);
    return json_stringn_nocheck(text.data, text.size);
}

json_t *srv_message(srv_work *work, const char *message) {
    return srv_hold(work, string_of(work, kp_text_of(message)));
}

static json_t *number_of(srv_work *work, kp_text text) {
    const char *digits = kp_arena_text(&work->arena, text);
    return digits == NULL                   ? NULL
           : strpbrk(digits, ".eE") != NULL ? json_real(strtod(digits, NULL))
                                            : json_integer(strtoll(digits, NULL, 10));
}

static json_t *value_of(srv_work *work, kp_event event, kp_text text) {
    switch (event) {
    case KP_EVENT_OBJECT:
        return json_object();
    case KP_EVENT_ARRAY:
        return json_array();
    case KP_EVENT_STRING:
        return string_of(work, text);
    case KP_EVENT_NUMBER:
        return number_of(work, text);
    case KP_EVENT_BOOLEAN:
        return json_boolean(text.data[0] == 't');
    default:
        return json_null();
    }
}

bool srv_build(void *builder, kp_event event, const kp_cell *value) {
    srv_builder *job = builder;
    if (event == KP_EVENT_END) {
        job->depth--;
        return true;
    }
    json_t *made = value_of(job->work, event, (kp_text){value->text, value->size});
    json_t *around = job->depth > 0 ? job->open[job->depth - 1] : NULL;
    if (event == KP_EVENT_OBJECT || event == KP_EVENT_ARRAY) {
        job->open[job->depth++] = made;
    }
    if (around == NULL) {
        job->root = srv_hold(job->work, made);
        return job->root != NULL;
    }
    return (value->name != NULL
                ? json_object_set_new(
                      around, kp_arena_valid_text(&job->work->arena, kp_text_of(value->name)).data,
                      made)
                : json_array_append_new(around, made)) == 0;
}

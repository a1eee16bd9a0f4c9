#include "server/values.h"

/* With U+FFFD for each byte that is not UTF-8, as in the JSON report. No `data` when out of memory.
 */
static kp_text as_utf8(srv_work *work, kp_text text) {
    size_t valid = kp_text_valid_prefix(text);
    if (valid == text.size) {
        return text;
    }
    kp_buffer out = {0};
    for (; valid < text.size; valid = kp_text_valid_prefix(text)) {
        kp_buffer_append(&out, text.data, valid);
        kp_buffer_add(&out, "\xef\xbf\xbd");
        text = (kp_text){text.data + valid + 1, text.size - valid - 1};
    }
    kp_buffer_append(&out, text.data, text.size);
    const size_t size = out.size;
    return (kp_text){kp_arena_take(&work->arena, &out), size};
}

static json_t *string_of(srv_work *work, kp_text text) {
    text = as_utf8(work, text);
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
                ? json_object_set_new(around, as_utf8(job->work, kp_text_of(value->name)).data,
                                      made)
                : json_array_append_new(around, made)) == 0;
}

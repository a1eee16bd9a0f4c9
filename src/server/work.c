#include "server/work.h"

#include <float.h>

void srv_work_clear(srv_work *work) {
    json_decref(work->held);
    work->held = NULL;
    kp_arena_free(&work->arena);
}

json_t *srv_hold(srv_work *work, json_t *value) {
    work->held = work->held != NULL ? work->held : json_array();
    return json_array_append_new(work->held, value) == 0 ? value : NULL;
}

json_t *srv_parse(srv_work *work, const char *text) {
    return srv_hold(work, json_loads(text, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL));
}

/* Jansson's 17 digits would turn a coverage of 0.995 into another, and move its boundary. */
const char *srv_dump(srv_work *work, const json_t *value, size_t flags) {
    for (unsigned digits = DBL_DIG;; digits++) {
        char *text =
            json_dumps(value, flags | JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
        const char *kept = text != NULL ? kp_arena_string(&work->arena, text) : NULL;
        free(text);
        if (kept == NULL || digits == DBL_DECIMAL_DIG || json_equal(srv_parse(work, kept), value)) {
            return kept;
        }
    }
}

kp_status srv_do(srv_work *work, kp_statement statement) {
    return kp_sql_do(work->store, statement, &work->error);
}

kp_status srv_get_number(srv_work *work, kp_statement statement, int64_t *number) {
    *number = 0;
    return kp_sql_number(work->store, statement, number, &work->error);
}

kp_status srv_get_text(srv_work *work, kp_statement statement, const char **text) {
    return kp_sql_text(work->store, statement, &work->arena, text, &work->error);
}

kp_status srv_get_json(srv_work *work, kp_statement statement, json_t **value) {
    const char *text = NULL;
    KP_TRY(srv_get_text(work, statement, &text));
    *value = text != NULL ? srv_parse(work, text) : NULL;
    KP_TRY_ALLOC(text == NULL || *value != NULL, &work->error);
    return KP_OK;
}

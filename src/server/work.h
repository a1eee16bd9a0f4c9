/* One thread's piece of work, such as a request or a scan: its store, its memory and its error.
 * The JSON values and texts that these functions give live until the work is cleared. */
#ifndef KP_SERVER_WORK_H
#define KP_SERVER_WORK_H

#include "server/shared.h"

typedef struct srv_work {
    srv_server *server;
    kp_store *store;
    kp_arena arena;
    json_t *held;
    kp_error error;
} srv_work;

/* Frees its memory, and keeps its store. */
void srv_work_clear(srv_work *work);

/* Takes over the reference. NULL, which it accepts, means out of memory. */
json_t *srv_hold(srv_work *work, json_t *value);

/* Compact, with each number as short as keeps its value. NULL when out of memory. */
const char *srv_dump(srv_work *work, const json_t *value, size_t flags);

/* NULL when out of memory. */
json_t *srv_parse(srv_work *work, const char *text);

/* NULL when the member is absent or null. */
static inline json_t *srv_member(const json_t *object, const char *key) {
    json_t *member = json_object_get(object, key);
    return json_is_null(member) ? NULL : member;
}

static inline const char *srv_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline int64_t srv_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static inline bool srv_flag(const json_t *object, const char *key, bool by_default) {
    const json_t *member = srv_member(object, key);
    return member != NULL ? json_is_true(member) : by_default;
}

/* The statements of store/sql.h. With no row, a text or a value is NULL, and a number 0. */
KP_MUST_CHECK kp_status srv_do(srv_work *work, kp_statement statement);
KP_MUST_CHECK kp_status srv_get_number(srv_work *work, kp_statement statement, int64_t *number);
KP_MUST_CHECK kp_status srv_get_text(srv_work *work, kp_statement statement, const char **text);
KP_MUST_CHECK kp_status srv_get_json(srv_work *work, kp_statement statement, json_t **value);

/* Makes `call`, an expression that gives a status, all or nothing. */
#define SRV_ATOMICALLY(work, call)                          \
    (kp_store_begin((work)->store, &(work)->error) != KP_OK \
         ? (work)->error.status                             \
         : kp_store_end((work)->store, call, &(work)->error))

#endif

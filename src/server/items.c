#include "server/items.h"

#include <inttypes.h>

const srv_kind srv_datastores = {"datastore", "datastores", DATASTORE_JSON};
const srv_kind srv_containers = {"container", "containers", CONTAINER_JSON};
const srv_kind srv_checks = {"check", "checks", CHECK_JSON};
const srv_kind srv_operations = {"operation", "operations", OPERATION_JSON};
const srv_kind srv_schedules = {"schedule", "schedules", SCHEDULE_JSON};
const srv_kind srv_anomalies = {"anomaly", "anomalies", ANOMALY_JSON};

void srv_page_begin(srv_request *request, int64_t total) {
    const int64_t size = srv_integer(request->parameters, "size");
    kp_buffer_printf(&request->answer.content,
                     "{\"total\":%" PRId64 ",\"page\":%" PRId64 ",\"size\":%" PRId64
                     ",\"pages\":%" PRId64 ",\"items\":[",
                     total, srv_integer(request->parameters, "page"), size,
                     (total + size - 1) / KP_MAX(size, 1));
}

int64_t srv_page_offset(const srv_request *request) {
    return (srv_integer(request->parameters, "page") - 1) *
           srv_integer(request->parameters, "size");
}

void srv_page_add(srv_request *request, const char *json) {
    kp_buffer *content = &request->answer.content;
    content->failed |= json == NULL;
    if (!content->failed) {
        kp_buffer_add(content, content->data[content->size - 1] == '[' ? "" : ",");
        kp_buffer_add(content, json);
    }
}

void srv_page_end(srv_request *request) {
    kp_buffer_add(&request->answer.content, "]}");
    request->answer.code = MHD_HTTP_OK;
}

typedef struct selection {
    kp_buffer where;
    KP_VECTOR(kp_parameter) values;
} selection;

static void add_value(selection *chosen, kp_parameter value) {
    chosen->where.failed |= !KP_PUSH(chosen->values, value);
}

static void add_condition(selection *chosen, const char *condition, const json_t *given) {
    const size_t before = strcspn(condition, "?");
    kp_buffer_printf(&chosen->where, " AND %.*s", (int)before, condition);
    for (size_t index = 0; index < KP_MAX(json_array_size(given), 1); index++) {
        const json_t *value = json_is_array(given) ? json_array_get(given, index) : given;
        kp_buffer_add(&chosen->where, index > 0 ? ", ?" : "?");
        add_value(chosen,
                  json_is_string(value)
                      ? (kp_parameter)KP_TEXT(json_string_value(value))
                      : (kp_parameter)KP_NUMBER(json_is_true(value) + json_integer_value(value)));
    }
    kp_buffer_add(&chosen->where, condition + before + 1);
}

/* Always stated, even where `status` implies it, since the indexes have it before the id. */
static const char *standing(const json_t *parameters) {
    static const char *const open_statuses[] = {"Active", "Acknowledged", "Draft"};
    const char *archived = srv_text(parameters, "archived");
    const json_t *statuses = json_object_get(parameters, "status");
    bool wants_open = statuses == NULL;
    bool wants_archived = statuses == NULL && archived != NULL;
    for (size_t index = 0; index < json_array_size(statuses); index++) {
        const bool is_open =
            kp_strings_have((kp_strings){(const char **)open_statuses, KP_COUNT(open_statuses)},
                            json_string_value(json_array_get(statuses, index)));
        wants_open |= is_open;
        wants_archived |= !is_open;
    }
    return !wants_open || kp_string_equal(archived, "only") ? "is_open = 0"
           : wants_archived                                 ? "is_open IN (0, 1)"
                                                            : "is_open = 1";
}

static void choose(selection *chosen, const json_t *parameters, const srv_listing *listing) {
    kp_buffer_add(&chosen->where, listing->has_archive ? standing(parameters) : "1");
    for (const srv_filter *filter = listing->filters; filter->parameter != NULL; filter++) {
        if (srv_member(parameters, filter->parameter) != NULL) {
            add_condition(chosen, filter->condition, srv_member(parameters, filter->parameter));
        }
    }
}

static kp_status take_item(void *request, sqlite3_stmt *row, kp_error *error) {
    (void)error;
    srv_page_add(request, (const char *)sqlite3_column_text(row, 0));
    return KP_OK;
}

static kp_status list(srv_request *request, const srv_listing *listing, selection *chosen) {
    srv_work *work = &request->work;
    const char *table = listing->kind->table;
    choose(chosen, request->parameters, listing);
    const size_t filter_values = chosen->values.count;
    add_value(chosen, (kp_parameter)KP_NUMBER(srv_integer(request->parameters, "size")));
    add_value(chosen, (kp_parameter)KP_NUMBER(srv_page_offset(request)));
    const char *where = kp_buffer_string(&chosen->where);
    KP_TRY_ALLOC(where, &work->error);

    int64_t total = 0;
    const char *count = kp_arena_printf(&work->arena, "SELECT %s FROM %s WHERE %s",
                                        listing->counts != NULL ? "sum(total)" : "count(*)",
                                        listing->counts != NULL ? listing->counts : table, where);
    KP_TRY(
        srv_get_number(work, (kp_statement){count, chosen->values.items, filter_values}, &total));

    const bool is_newest_first =
        kp_string_equal(srv_text(request->parameters, "sort_created"), "desc");
    const char *order = listing->order != NULL ? listing->order
                        : is_newest_first      ? "id DESC"
                                               : "id";
    /* The inner query keeps JSON from being made for rows that are sorted and then dropped. */
    const char *page = kp_arena_printf(&work->arena,
                                       "SELECT %s FROM %s WHERE id IN (SELECT id FROM %s WHERE %s "
                                       "ORDER BY %s LIMIT ? OFFSET ?) ORDER BY %s",
                                       listing->kind->json, table, table, where, order, order);
    srv_page_begin(request, total);
    if (total > srv_page_offset(request)) {
        KP_TRY(kp_sql_query(work->store,
                            (kp_statement){page, chosen->values.items, chosen->values.count},
                            take_item, request, &work->error));
    }
    srv_page_end(request);
    return KP_OK;
}

kp_status srv_answer_list(srv_request *request, const srv_listing *listing) {
    selection chosen = {0};
    const kp_status status = list(request, listing, &chosen);
    kp_buffer_free(&chosen.where);
    free(chosen.values.items);
    return status;
}

static kp_status select_item(srv_work *work, const srv_kind *kind, const char *what, int64_t id,
                             const char **text) {
    const char *sql =
        kp_arena_printf(&work->arena, "SELECT %s FROM %s WHERE id = ?", what, kind->table);
    return srv_get_text(work, KP_SQL(sql, KP_NUMBER(id)), text);
}

kp_status srv_refuse_missing(srv_request *request, const srv_kind *kind, int64_t id) {
    return srv_refuse(request, MHD_HTTP_NOT_FOUND, "there is no %s %" PRId64, kind->noun, id);
}

static kp_status need(srv_request *request, const srv_kind *kind, const char *what, int64_t id,
                      const char **text) {
    KP_TRY(select_item(&request->work, kind, what, id, text));
    return *text != NULL ? KP_OK : srv_refuse_missing(request, kind, id);
}

kp_status srv_need_item(srv_request *request, const srv_kind *kind, int64_t id) {
    return need(request, kind, "id", id, &(const char *){NULL});
}

kp_status srv_need_version(srv_request *request, const srv_kind *kind, int64_t id,
                           const json_t *arguments) {
    const int64_t seen = srv_integer(arguments, "version");
    const char *version = "";
    KP_TRY(need(request, kind, "version", id, &version));
    if (seen == 0 || seen == strtoll(version, NULL, 10)) {
        return KP_OK;
    }
    const char *message = kp_arena_printf(
        &request->work.arena,
        "%s %" PRId64 " has changed since you read it, so nothing was done; read it again",
        kind->noun, id);
    return srv_refuse_conflict(request, "stale", 0, message);
}

kp_status srv_answer_item(srv_request *request, const srv_kind *kind, int64_t id) {
    const char *json = NULL;
    KP_TRY(need(request, kind, kind->json, id, &json));
    return srv_answer_text(request, MHD_HTTP_OK, json);
}

kp_status srv_need_reference(srv_request *request, const srv_kind *kind, const char *key) {
    const int64_t id = srv_integer(request->body, key);
    const char *found = NULL;
    KP_TRY(select_item(&request->work, kind, "id", id, &found));
    return found != NULL
               ? KP_OK
               : srv_refuse_key(request, key, "there is no %s %" PRId64 "; GET /api/%s lists them",
                                kind->noun, id, kind->table);
}

kp_status srv_delete_item(srv_request *request, const srv_kind *kind, const json_t *arguments) {
    const int64_t id = srv_integer(arguments, "id");
    KP_TRY(srv_need_version(request, kind, id, arguments));
    const char *sql =
        kp_arena_printf(&request->work.arena, "DELETE FROM %s WHERE id = ?", kind->table);
    request->answer.code = MHD_HTTP_NO_CONTENT;
    return srv_do(&request->work, KP_SQL(sql, KP_NUMBER(id)));
}

json_t *srv_named_list(srv_work *work, const json_t *names) {
    json_t *list = srv_hold(work, json_array());
    for (size_t index = 0; index < json_array_size(names); index++) {
        if (json_array_append_new(list, json_pack("{sO}", "name", json_array_get(names, index)))) {
            return NULL;
        }
    }
    return list;
}

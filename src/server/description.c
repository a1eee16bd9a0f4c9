#include "server/description.h"

#include "model/document.h"

extern const kp_text srv_openapi_yaml;

/* A scalar that reads as a number or a flag is one. */
static json_t *convert(const kp_node *node) {
    if (node->kind == KP_NODE_NULL) {
        return json_null();
    }
    if (node->kind == KP_NODE_SCALAR) {
        json_t *typed = json_loads(node->text, JSON_DECODE_ANY, NULL);
        return typed != NULL && !json_is_null(typed) ? typed : json_string(node->text);
    }
    json_t *made = node->kind == KP_NODE_MAP ? json_object() : json_array();
    for (const kp_node *item = node->items; item < node->items + node->count; item++) {
        if ((node->kind == KP_NODE_MAP ? json_object_set_new(made, item->key, convert(item))
                                       : json_array_append_new(made, convert(item))) != 0) {
            json_decref(made);
            return NULL;
        }
    }
    return made;
}

static json_t *reference(const char *schema) {
    return json_pack("{ss+}", "$ref", "#/components/schemas/", schema);
}

static json_t *content(json_t *schema) {
    return json_pack("{s{so}}", "application/json", "schema", schema);
}

static json_t *page_of(const char *schema) {
    return json_pack("{ss s[sssss] s{s{ss so} s{ss} s{ss} s{ss} s{ss}}}", "type", "object",
                     "required", "items", "total", "page", "size", "pages", "properties", "items",
                     "type", "array", "items", reference(schema), "total", "type", "integer",
                     "page", "type", "integer", "size", "type", "integer", "pages", "type",
                     "integer");
}

static bool add_answer(json_t *operation, const char *code, const char *meaning, json_t *schema) {
    return json_object_set_new(
               json_object_get(operation, "responses"), code,
               json_pack("{ss so}", "description", meaning, "content", content(schema))) == 0;
}

static bool add_refusals(json_t *operation, const char *pattern) {
    const bool needs_token = srv_text(operation, "x-role") != NULL;
    const struct {
        bool applies;
        const char *code;
        const char *meaning;
    } refusals[] = {
        {needs_token, "401", "The token is missing, unknown, expired or revoked"},
        {needs_token, "403", "The token's role is too low"},
        {strchr(pattern, '{') != NULL, "404", "There is no such item"},
        {true, "413", "The body is too large"},
        {true, "503", "There are too many connections, or the state file can't be used"},
    };
    bool is_made = add_answer(operation, "422", "The request is invalid", reference("Invalid"));
    for (size_t index = 0; is_made && index < KP_COUNT(refusals); index++) {
        is_made =
            !refusals[index].applies || add_answer(operation, refusals[index].code,
                                                   refusals[index].meaning, reference("Problem"));
    }
    return is_made;
}

static bool spell_out(json_t *operation, const char *pattern) {
    const char *body = srv_text(operation, "x-body");
    const char *answer = srv_text(operation, "x-answer");
    const char *page = srv_text(operation, "x-page");
    json_t *defaults = json_pack(
        "{s{} so* so*}", "responses", "security",
        srv_text(operation, "x-role") != NULL ? json_pack("[{s[]}]", "token") : NULL, "requestBody",
        body != NULL ? json_pack("{sb so}", "required", true, "content", content(reference(body)))
                     : NULL);
    const bool is_made =
        json_object_update_missing_new(operation, defaults) == 0 &&
        (answer == NULL || add_answer(operation, "200", "OK", reference(answer))) &&
        (page == NULL || add_answer(operation, "200", "OK", page_of(page))) &&
        add_refusals(operation, pattern);
    (void)json_object_del(operation, "x-body");
    (void)json_object_del(operation, "x-answer");
    (void)json_object_del(operation, "x-page");
    return is_made;
}

static kp_status add_route(srv_server *server, const char *pattern, const char *method,
                           json_t *operation, kp_error *error) {
    KP_TRY_ALLOC(spell_out(operation, pattern), error);
    const json_t *body = json_object_get(operation, "requestBody");
    const srv_route route = {
        .method = method,
        .pattern = pattern,
        .role = srv_role_named(srv_text(operation, "x-role")),
        .parameters = json_object_get(operation, "parameters"),
        .body_schema = json_object_get(
            json_object_get(json_object_get(body, "content"), "application/json"), "schema"),
        .needs_body = srv_flag(body, "required", false),
        .action = srv_action_named(srv_text(operation, "operationId"))};
    if (route.action == NULL) {
        return KP_FAIL(error, KP_ERROR_SYSTEM, "%s %s has no handler; this build is faulty", method,
                       pattern);
    }
    KP_TRY_ALLOC(KP_PUSH(server->routes, route), error);
    return KP_OK;
}

kp_status srv_describe(srv_server *server, kp_error *error) {
    kp_node documents = {0};
    KP_TRY(kp_parse_yaml(&(kp_reader){"openapi.yaml", &server->arena, error}, srv_openapi_yaml,
                         &documents));
    json_t *whole = server->description = convert(documents.items);
    KP_TRY_ALLOC(json_object_del(whole, "x-shared") == 0 &&
                     json_object_set_new(json_object_get(whole, "info"), "version",
                                         json_string(kp_version())) == 0,
                 error);
    const char *pattern = NULL;
    const char *method = NULL;
    json_t *methods = NULL;
    json_t *operation = NULL;
    json_object_foreach(json_object_get(whole, "paths"), pattern, methods) {
        json_object_foreach(methods, method, operation) {
            KP_TRY(add_route(server, pattern, method, operation, error));
        }
    }
    char *text = json_dumps(whole, JSON_COMPACT);
    server->description_text = text != NULL ? kp_arena_string(&server->arena, text) : NULL;
    free(text);
    KP_TRY_ALLOC(server->description_text, error);
    return KP_OK;
}

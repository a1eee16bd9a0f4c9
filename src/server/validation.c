#include "server/validation.h"

#include "server/values.h"
#include <stdarg.h>
#include <strings.h>

enum { MOST_FAULTS = 20, DEEPEST = 32 };

typedef struct inspection {
    srv_work *work;
    json_t *place; /* the keys and indexes down to the value in hand */
    json_t *faults;
    bool has_failed; /* even if there was no memory to say why */
} inspection;

KP_PRINTF(3, 4) static void fault(inspection *job, const char *type, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    job->has_failed = true;
    if (json_array_size(job->faults) < MOST_FAULTS) {
        (void)json_array_append_new(job->faults,
                                    json_pack("{so sO ss}", "loc", json_copy(job->place), "msg",
                                              srv_message(job->work, message), "type", type));
    }
}

static void enter(inspection *job, json_t *step) {
    job->has_failed |= json_array_append_new(job->place, step) != 0;
}

static void leave(inspection *job) {
    (void)json_array_remove(job->place, json_array_size(job->place) - 1);
}

static bool is_of_type(const json_t *value, const json_t *type) {
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null"};
    for (size_t index = 0; index < json_array_size(type); index++) {
        if (is_of_type(value, json_array_get(type, index))) {
            return true;
        }
    }
    return kp_string_equal(json_string_value(type), names[json_typeof(value)]) ||
           (json_is_integer(value) && kp_string_equal(json_string_value(type), "number"));
}

static void inspect_choice(inspection *job, const json_t *choices, const json_t *value) {
    for (size_t index = 0; index < json_array_size(choices); index++) {
        if (json_equal(value, json_array_get(choices, index))) {
            return;
        }
    }
    fault(job, "enum", "must be one of %s", srv_dump(job->work, choices, 0));
}

static void inspect_bounds(inspection *job, const json_t *schema, double measure,
                           const char *least_key, const char *most_key, const char *what) {
    const json_t *least = json_object_get(schema, least_key);
    const json_t *most = json_object_get(schema, most_key);
    if (least != NULL && measure < json_number_value(least)) {
        fault(job, "too_small", "%s be at least %.0f", what, json_number_value(least));
    } else if (most != NULL && measure > json_number_value(most)) {
        fault(job, "too_large", "%s be at most %.0f", what, json_number_value(most));
    }
}

static bool is_date(const char *text) {
    struct tm day = {0};
    char spelt[sizeof "2028-02-29"];
    return strptime(text, "%F", &day) != NULL && timegm(&day) != -1 &&
           strftime(spelt, sizeof spelt, "%4Y-%m-%d", &day) > 0 && strcmp(spelt, text) == 0;
}

static void inspect_text(inspection *job, const json_t *schema, const char *text) {
    size_t characters = 0;
    for (const char *byte = text; *byte != '\0'; byte++) {
        characters += (*byte & 0xc0) != 0x80;
    }
    inspect_bounds(job, schema, (double)characters, "minLength", "maxLength", "its length must");
    if (kp_string_equal(srv_text(schema, "format"), "date") && !is_date(text)) {
        fault(job, "date", "must be a date such as 2028-02-29");
    }
}

static void refuse_key(inspection *job, const char *key, json_t *known) {
    const char **names = KP_NEW(&job->work->arena, const char *, json_object_size(known));
    size_t count = 0;
    for (void *at = json_object_iter(known); names != NULL && at != NULL;
         at = json_object_iter_next(known, at)) {
        names[count++] = json_object_iter_key(at);
    }
    const char *nearest = kp_nearest_name(key, names, count);
    if (nearest != NULL) {
        fault(job, "extra_forbidden", "is unknown; did you mean '%s'?", nearest);
    } else {
        fault(job, "extra_forbidden", "is unknown; remove it");
    }
}

static void inspect(inspection *job, const json_t *schema, json_t *value);

static void inspect_object(inspection *job, const json_t *schema, json_t *object) {
    const json_t *required = json_object_get(schema, "required");
    for (size_t index = 0; index < json_array_size(required); index++) {
        json_t *key = json_array_get(required, index);
        if (json_object_get(object, json_string_value(key)) == NULL) {
            enter(job, json_string(json_string_value(key)));
            fault(job, "missing", "is required");
            leave(job);
        }
    }
    json_t *properties = json_object_get(schema, "properties");
    const json_t *others = json_object_get(schema, "additionalProperties");
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(object, key, member) {
        const json_t *own = json_object_get(properties, key);
        enter(job, json_string(key));
        if (own == NULL && json_is_false(others)) {
            refuse_key(job, key, properties);
        } else {
            inspect(job, own != NULL ? own : others, member);
        }
        leave(job);
    }
}

static void inspect_array(inspection *job, const json_t *schema, const json_t *array) {
    inspect_bounds(job, schema, (double)json_array_size(array), "minItems", "maxItems",
                   "the number of its items must");
    for (size_t index = 0; index < json_array_size(array); index++) {
        enter(job, json_integer((json_int_t)index));
        inspect(job, json_object_get(schema, "items"), json_array_get(array, index));
        leave(job);
    }
}

/* A NULL schema allows anything that is not nested too deep to store. */
static void inspect(inspection *job, const json_t *schema, json_t *value) {
    const char *target = srv_text(schema, "$ref");
    if (target != NULL) {
        const json_t *parts = json_object_get(job->work->server->description, "components");
        schema = json_object_get(json_object_get(parts, "schemas"), strrchr(target, '/') + 1);
    }
    const json_t *type = json_object_get(schema, "type");
    if (json_array_size(job->faults) == MOST_FAULTS) {
        return;
    }
    if (json_array_size(job->place) > DEEPEST) {
        fault(job, "too_deep", "is nested more than %d deep", DEEPEST);
    } else if (type != NULL && !is_of_type(value, type)) {
        fault(job, "type", "must be of the type %s", srv_dump(job->work, type, 0));
    } else if (json_object_get(schema, "enum") != NULL) {
        inspect_choice(job, json_object_get(schema, "enum"), value);
    } else if (json_is_number(value)) {
        inspect_bounds(job, schema, json_number_value(value), "minimum", "maximum", "must");
    } else if (json_is_string(value)) {
        inspect_text(job, schema, json_string_value(value));
    } else if (json_is_object(value)) {
        inspect_object(job, schema, value);
    } else if (json_is_array(value)) {
        inspect_array(job, schema, value);
    }
}

/* What doesn't read as the schema's type stays text, for `inspect` to refuse. */
static json_t *type_text(const json_t *schema, const char *text) {
    const char *type = srv_text(schema, "type");
    const bool is_true = strcasecmp(text, "true") == 0;
    if (strcmp(type, "boolean") == 0 && (is_true || strcasecmp(text, "false") == 0)) {
        return json_boolean(is_true);
    }
    json_t *number = strcmp(type, "integer") == 0 ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    return number != NULL ? number : json_string(text);
}

static json_t *type_texts(const json_t *schema, const json_t *texts) {
    const json_t *items = json_object_get(schema, "items");
    if (items == NULL && json_array_size(texts) == 1) {
        return type_text(schema, json_string_value(json_array_get(texts, 0)));
    }
    json_t *values = json_array();
    for (size_t index = 0; index < json_array_size(texts); index++) {
        const char *text = json_string_value(json_array_get(texts, index));
        if (json_array_append_new(values, type_text(items != NULL ? items : schema, text)) != 0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

static void take_parameter(inspection *job, srv_request *request, const json_t *parameter,
                           const char *in_path) {
    const char *name = srv_text(parameter, "name");
    const char *where = srv_text(parameter, "in");
    const json_t *schema = json_object_get(parameter, "schema");
    const json_t *texts = json_object_get(request->query, name);
    const json_t *fallback = json_object_get(schema, "default");
    const bool is_in_path = strcmp(where, "path") == 0;
    if (!is_in_path && texts == NULL && fallback == NULL) {
        return;
    }
    json_t *value = is_in_path      ? type_text(schema, in_path)
                    : texts != NULL ? type_texts(schema, texts)
                                    : json_deep_copy(fallback);
    enter(job, json_string(where));
    enter(job, json_string(name));
    if (json_object_set_new(request->parameters, name, value) == 0) {
        inspect(job, schema, value);
    } else {
        fault(job, "type", "must be UTF-8 text");
    }
    (void)json_array_clear(job->place);
    if (!is_in_path) {
        (void)json_object_del(request->query, name);
    }
}

static void take_parameters(inspection *job, srv_request *request, const srv_route *route,
                            const char *in_path) {
    json_t *known = srv_hold(job->work, json_object());
    for (size_t index = 0; index < json_array_size(route->parameters); index++) {
        const json_t *parameter = json_array_get(route->parameters, index);
        take_parameter(job, request, parameter, in_path);
        (void)json_object_set(known, srv_text(parameter, "name"), json_null());
    }
    enter(job, json_string("query"));
    if (request->query == NULL) {
        fault(job, "type", "must be UTF-8 text with no zero byte");
    }
    const char *name = NULL;
    const json_t *unused = NULL;
    json_object_foreach(request->query, name, unused) {
        enter(job, json_string(name));
        refuse_key(job, name, known);
        leave(job);
    }
    leave(job);
}

static void take_body(inspection *job, srv_request *request, const srv_route *route) {
    const kp_text text = kp_buffer_text(&request->upload);
    if (route->body_schema == NULL || (text.size == 0 && !route->needs_body)) {
        return;
    }
    json_error_t problem;
    request->body =
        srv_hold(job->work, json_loadb(text.data, text.size,
                                       JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem));
    enter(job, json_string("body"));
    if (request->body != NULL) {
        inspect(job, route->body_schema, request->body);
    } else {
        fault(job, "json_invalid", "is not valid JSON at line %d, column %d: %s", problem.line,
              problem.column, problem.text);
    }
}

kp_status srv_validate(srv_request *request, const srv_route *route, const char *in_path) {
    srv_work *work = &request->work;
    inspection job = {work, srv_hold(work, json_array()), srv_hold(work, json_array()), false};
    request->parameters = srv_hold(work, json_object());
    KP_TRY_ALLOC(job.place && job.faults && request->parameters, &work->error);
    take_parameters(&job, request, route, in_path);
    take_body(&job, request, route);
    request->id = srv_integer(request->parameters, "id");
    if (!job.has_failed) {
        return KP_OK;
    }
    KP_TRY(srv_answer_json(request, MHD_HTTP_UNPROCESSABLE_CONTENT,
                           srv_hold(work, json_pack("{sO}", "detail", job.faults))));
    return KP_ERROR_USAGE;
}

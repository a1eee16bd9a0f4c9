#include "cli/describe.h"

static kp_status append_to(json_t *container, const char *key, const char *text, kp_error *error) {
    if (json_object_get(container, key) == NULL) {
        KP_TRY_ALLOC(json_object_set_new(container, key, json_array()) == 0, error);
    }
    json_t *list = json_object_get(container, key);
    KP_TRY_ALLOC(json_array_append_new(list, json_string(text)) == 0, error);
    return KP_OK;
}

static kp_status add_type(json_t *container, const char *declaration, kp_error *error) {
    const char *equals = strrchr(declaration, '=');
    const kp_text field =
        kp_text_trim((kp_text){declaration, equals != NULL ? (size_t)(equals - declaration) : 0});
    if (equals == NULL || field.size == 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "--type '%s' needs a field and a type, such as --type id=bigint",
                       declaration);
    }
    if (json_object_get(container, "types") == NULL) {
        KP_TRY_ALLOC(json_object_set_new(container, "types", json_object()) == 0, error);
    }
    json_t *types = json_object_get(container, "types");
    if (json_object_getn(types, field.data, field.size) != NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "--type names the field '%.*s' twice; keep one",
                       (int)field.size, field.data);
    }
    const kp_text type = kp_text_trim(kp_text_of(equals + 1));
    json_t *name = json_stringn(type.data, type.size);
    KP_TRY_ALLOC(json_object_setn_new(types, field.data, field.size, name) == 0, error);
    return KP_OK;
}

static kp_status add_flag(json_t *container, cli_given_flag given, kp_error *error) {
    const cli_flag *flag = &cli_flags[given.id];
    if (flag->key != NULL && flag->repeats) {
        return append_to(container, flag->key, given.value, error);
    }
    if (given.id == FLAG_TYPE) {
        return add_type(container, given.value, error);
    }
    if (flag->key != NULL) {
        json_t *value = flag->value != NULL ? json_string(given.value) : json_true();
        KP_TRY_ALLOC(json_object_set_new(container, flag->key, value) == 0, error);
    }
    return KP_OK;
}

static kp_status fill(const cli_arguments *arguments, json_t *container, kp_error *error) {
    for (size_t i = 0; i < arguments->data.count; i++) {
        const kp_text path = kp_text_of(arguments->data.items[i]);
        if (kp_text_valid_prefix(path) < path.size) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the name %s is not UTF-8; give its folder or a glob in quotes, or "
                           "rename it",
                           path.data);
        }
        KP_TRY(append_to(container, "path", path.data, error));
    }
    for (size_t i = 0; i < arguments->given.count; i++) {
        KP_TRY(add_flag(container, arguments->given.items[i], error));
    }
    KP_TRY_ALLOC(!cli_indexes_data(arguments) ||
                     json_object_set_new(container, "index",
                                         json_string(arguments->values[FLAG_INDEX])) == 0,
                 error);
    return KP_OK;
}

kp_status cli_container_json(const cli_arguments *arguments, char **json, kp_error *error) {
    json_t *container = json_object();
    KP_TRY_ALLOC(container, error);
    const kp_status status = fill(arguments, container, error);
    *json = status == KP_OK ? json_dumps(container, JSON_COMPACT) : NULL;
    json_decref(container);
    return status == KP_OK && *json == NULL ? KP_FAIL_MEMORY(error) : status;
}

kp_status cli_describe_data(const cli_arguments *arguments, kp_suite *suite, kp_error *error) {
    if (arguments->data.count == 0 && arguments->values[FLAG_TABLE] == NULL) {
        for (cli_flag_id id = 0; id < FLAG_COUNT; id++) {
            if ((cli_flags[id].section == SECTION_INPUT && arguments->values[id] != NULL) ||
                (id == FLAG_INDEX && cli_indexes_data(arguments))) {
                return KP_FAIL(error, KP_ERROR_USAGE,
                               "%s says how to read DATA, and there is none; name a file, or put "
                               "the setting in the check file's container",
                               cli_flags[id].name);
            }
        }
        return KP_OK;
    }
    char *json = NULL;
    KP_TRY(cli_container_json(arguments, &json, error));
    const kp_status status = kp_suite_set_data(suite, json, error);
    free(json);
    return status;
}

/* The flags that name a key's fields, and the tables beside DATA that a check reads. */
#include "cli/describe.h"
#include "model/key_list.h"
#include "model/location.h"
#include "model/paths.h"

kp_status cli_set_list(json_t *check, const char *key, kp_text list, kp_error *error) {
    json_t *names = json_array();
    KP_TRY_ALLOC(json_object_set_new(check, key, names) == 0, error);
    kp_arena arena = {0};
    kp_strings parts = {0};
    kp_status status = kp_split_key(list, &arena, &parts, error);
    for (size_t i = 0; status == KP_OK && i < parts.count; i++) {
        status = json_array_append_new(names, json_string(parts.items[i])) == 0
                     ? KP_OK
                     : KP_FAIL_MEMORY(error);
    }
    kp_arena_free(&arena);
    return status;
}

bool cli_indexes_data(const cli_arguments *arguments) {
    const char *const *values = arguments->values;
    const bool has_history = values[FLAG_AGAINST] != NULL || values[FLAG_AGAINST_TABLE] != NULL;
    return values[FLAG_INDEX] != NULL && !has_history &&
           (values[FLAG_REFERENCES] == NULL || values[FLAG_UNIQUE] != NULL ||
            values[FLAG_PRIMARY_KEY] != NULL);
}

/* Either may be NULL. A table alone is one of DATA's database. NULL when out of memory. */
static json_t *container_of(const cli_arguments *arguments, const char *path, const char *table) {
    return json_pack("{s:s*,s:s*,s:s*}", "path", path, "table", table, "index",
                     arguments->values[FLAG_INDEX]);
}

static bool may_have_tables(const char *path) {
    return (strncmp(path, "postgres", strlen("postgres")) == 0 && kp_is_url(path)) ||
           strncmp(path, "sqlite:///", strlen("sqlite:///")) == 0 ||
           kp_has_ending(path, kp_sqlite_format.endings) ||
           (kp_url_is_on_web(path) && !kp_is_named_data(path));
}

static bool is_database(const char *path) {
    return may_have_tables(path) && !kp_url_is_on_web(path);
}

static kp_status refuse_no_table(const char *flag, kp_error *error) {
    return KP_FAIL(error, KP_ERROR_USAGE, "%s names a database; name its table with %s-table", flag,
                   flag);
}

kp_status cli_set_history(const cli_arguments *arguments, json_t *check, kp_error *error) {
    const char *table = arguments->values[FLAG_AGAINST_TABLE];
    const char *const *paths = arguments->lists[FLAG_AGAINST].items;
    const size_t count = arguments->lists[FLAG_AGAINST].count;
    if (count == 0 && table == NULL) {
        return KP_OK;
    }
    json_t *history = json_array();
    KP_TRY_ALLOC(json_object_set_new(check, "against", history) == 0, error);
    bool has_table = false;
    for (size_t i = 0; i < count; i++) {
        const char *own = may_have_tables(paths[i]) ? table : NULL;
        KP_TRY(own == NULL && is_database(paths[i]) ? refuse_no_table("--against", error) : KP_OK);
        has_table |= own != NULL;
        KP_TRY_ALLOC(json_array_append_new(history, container_of(arguments, paths[i], own)) == 0,
                     error);
    }
    KP_TRY_ALLOC(has_table || table == NULL ||
                     json_array_append_new(history, container_of(arguments, NULL, table)) == 0,
                 error);
    return KP_OK;
}

/* Where the target's fields start, after the last colon; NULL when that is a URL's own. */
static const char *fields_of(const char *target) {
    const char *colon = strrchr(target, ':');
    const char *scheme = strstr(target, "://");
    const char *path = scheme != NULL ? strchr(scheme + strlen("://"), '/') : target;
    return colon != NULL && path != NULL && colon >= path ? colon + 1 : NULL;
}

static bool names_table(const cli_arguments *arguments, const char *target) {
    return arguments->values[FLAG_TABLE] != NULL && strchr(target, '/') == NULL &&
           !kp_is_named_data(target) && !may_have_tables(target);
}

/* A file that refers to itself is read in one way. Another sheet or member is another table. */
static json_t *target_at(const cli_arguments *arguments, const char *place, const char *table,
                         kp_error *error) {
    char *own = NULL;
    if (arguments->data.count != 1 || table != NULL ||
        !kp_is_same_file(arguments->data.items[0], place) ||
        arguments->values[FLAG_SHEET] != NULL || arguments->values[FLAG_RECORDS] != NULL) {
        return container_of(arguments, place, table);
    }
    json_t *target =
        cli_container_json(arguments, &own, error) == KP_OK ? json_loads(own, 0, NULL) : NULL;
    free(own);
    return target;
}

kp_status cli_set_references(const cli_arguments *arguments, json_t *check, const char *written,
                             kp_error *error) {
    const kp_text own = {written, kp_find_outside_brackets(kp_text_of(written), '=')};
    const char *target = written + own.size + (written[own.size] != '\0');
    const char *fields = fields_of(target);
    const size_t size = fields != NULL ? (size_t)(fields - 1 - target) : strlen(target);
    if (size == 0) {
        return KP_FAIL(
            error, KP_ERROR_USAGE,
            "give fields, a target and its fields, such as customer_id=customers.csv:id");
    }
    KP_TRY(cli_set_list(check, "fields", own, error));
    char *place = strndup(target, size);
    KP_TRY_ALLOC(place, error);
    const char *table = may_have_tables(place) ? arguments->values[FLAG_REFERENCES_TABLE] : NULL;
    if (table == NULL && is_database(place)) {
        free(place);
        return refuse_no_table("--references", error);
    }
    json_t *references =
        json_pack("{s:o}", "container",
                  names_table(arguments, place) ? container_of(arguments, NULL, place)
                                                : target_at(arguments, place, table, error));
    free(place);
    KP_TRY_ALLOC(json_object_set_new(check, "references", references) == 0, error);
    return fields != NULL ? cli_set_list(references, "fields", kp_text_of(fields), error) : KP_OK;
}

const char *cli_advice_on_tables(const cli_arguments *arguments, const char *message) {
    const bool has_others =
        arguments->values[FLAG_AGAINST] != NULL || arguments->values[FLAG_REFERENCES] != NULL;
    for (cli_flag_id id = 0; has_others && id < FLAG_COUNT; id++) {
        if (cli_flags[id].section == SECTION_INPUT && strstr(message, cli_flags[id].name) != NULL &&
            id != FLAG_TYPE) {
            return "flags for reading reach only DATA; to give history or a target such an option, "
                   "make it a container in a check file";
        }
    }
    return NULL;
}

#include "formats/iceberg/rest_catalog.h"

#include "formats/iceberg/rest_session.h"
#include "io/url.h"
#include "source/objects/access.h"

/* Moves `at` past a part of a name, and adds that part escaped. False for a malformed one. */
static bool take_part(const char **at, kp_buffer *path) {
    const size_t before = path->size;
    const bool is_quoted = **at == '`';
    const char *end = *at + is_quoted;
    for (; *end != '\0' && (is_quoted ? end[0] != '`' || end[1] == '`' : *end != '.'); end++) {
        end += is_quoted && *end == '`';
        kp_url_add_escaped(path, (kp_text){end, 1}, "");
    }
    const bool is_closed = !is_quoted || *end == '`';
    *at = end + (is_quoted && is_closed);
    return is_closed && (path->size > before || path->failed) && (**at == '.' || **at == '\0');
}

static bool add_table_path(const kp_rest_session *session, const char *name, kp_buffer *path) {
    kp_buffer part = {0};
    size_t count = 0;
    bool is_sound = true;
    for (const char *at = name; is_sound; at++) {
        part.size = 0;
        is_sound = take_part(&at, &part);
        kp_buffer_add(path, count++ == 0  ? "namespaces/"
                            : *at == '\0' ? "/tables/"
                                          : session->separator);
        kp_buffer_append(path, part.data, part.size);
        if (*at == '\0') {
            break;
        }
    }
    path->failed |= part.failed;
    kp_buffer_free(&part);
    return is_sound && count > 1;
}

/* Of those for a part of the storage, the ones whose prefix fits the table best. */
static const json_t *own_credentials(const json_t *answer) {
    const json_t *all = json_object_get(answer, "storage-credentials");
    const char *location = kp_lake_text(json_object_get(answer, "metadata"), "location").data;
    const json_t *best = NULL;
    for (size_t index = 0; location != NULL && index < json_array_size(all); index++) {
        const kp_text prefix = kp_lake_text(json_array_get(all, index), "prefix");
        const size_t size = prefix.size - (prefix.size > 0 && prefix.data[prefix.size - 1] == '/');
        if (prefix.data != NULL && strncmp(location, prefix.data, size) == 0 &&
            prefix.size >= kp_lake_text(best, "prefix").size) {
            best = json_array_get(all, index);
        }
    }
    return json_object_get(best, "config");
}

enum { CONFIGS = 4 };

/* The first of these that has the setting, or NULL. */
static const json_t *config_with(const json_t *const *configs, const char *name) {
    for (size_t index = 0; index < CONFIGS; index++) {
        if (kp_lake_text(configs[index], name).data != NULL) {
            return configs[index];
        }
    }
    return NULL;
}

static const char *setting_of(const json_t *const *configs, const char *name) {
    return kp_lake_text(config_with(configs, name), name).data;
}

static kp_status use_storage(const kp_rest_session *session, const json_t *answer,
                             kp_error *error) {
    const json_t *const configs[CONFIGS] = {own_credentials(answer),
                                            json_object_get(answer, "config"),
                                            json_object_get(session->configuration, "overrides"),
                                            json_object_get(session->configuration, "defaults")};
    if (kp_string_equal(setting_of(configs, "scan-planning-mode"), "server")) {
        return KP_LAKE_LACKED(error, "%s", "its catalog needs scan planning on the server");
    }
    const json_t *keys = config_with(configs, "s3.access-key-id");
    const char *region = setting_of(configs, "s3.region");
    const char *style = setting_of(configs, "s3.path-style-access");
    const kp_s3_settings settings = {
        kp_lake_text(keys, "s3.access-key-id").data,
        kp_lake_text(keys, "s3.secret-access-key").data,
        kp_lake_text(keys, "s3.session-token").data,
        region != NULL ? region : setting_of(configs, "client.region"),
        setting_of(configs, "s3.endpoint"),
        style != NULL && strcasecmp(style, "true") == 0 ? KP_S3_PATH_STYLE : KP_S3_USUAL_STYLE};
    return settings.key_id != NULL || settings.region != NULL || settings.endpoint != NULL
               ? kp_objects_configure(session->source, &settings, error)
               : KP_OK;
}

static kp_status load(const kp_rest_session *session, const char *table, json_t **metadata,
                      kp_error *error) {
    kp_buffer path = {0};
    if (!add_table_path(session, table, &path)) {
        kp_buffer_free(&path);
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "a catalog's table is named NAMESPACE.TABLE, with backticks round a part "
                       "that holds a dot");
    }
    json_t *answer = NULL;
    kp_status status = kp_rest_get(session, &path, &answer, error);
    status = status == KP_OK ? use_storage(session, answer, error) : status;
    *metadata = json_incref(json_object_get(answer, "metadata"));
    json_decref(answer);
    return status;
}

kp_status kp_rest_catalog_load(kp_lake_storage *storage, const char *url, const char *table,
                               json_t **metadata, kp_error *error) {
    kp_rest_session session;
    kp_status status = kp_rest_session_open(storage->source, url, &storage->arena, &session, error);
    status = status == KP_OK ? load(&session, table, metadata, error) : status;
    json_decref(session.configuration);
    return status;
}

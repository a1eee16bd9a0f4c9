#include "discover/written.h"

#include "io/file_text.h"
#include "io/output_file.h"
#include "model/location.h"

#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <yaml.h>

/* The way from the check file's folder to the working one, ending in a slash unless it is empty. */
static kp_status find_way_back(const char *file, kp_arena *arena, const char **way,
                               kp_error *error) {
    char *folder = kp_arena_string(arena, file);
    char from[PATH_MAX + 1];
    char to[PATH_MAX + 1];
    KP_TRY_ALLOC(folder, error);
    if (realpath(dirname(folder), from) == NULL || realpath(".", to) == NULL) {
        return KP_FAIL_ERRNO(error, "can't write %s", file);
    }
    memcpy(from + strlen(from), "/", from[1] != '\0' ? 2 : 0);
    memcpy(to + strlen(to), "/", to[1] != '\0' ? 2 : 0);
    size_t shared = 0;
    for (size_t at = 0; from[at] != '\0' && from[at] == to[at]; at++) {
        shared = from[at] == '/' ? at + 1 : shared;
    }
    kp_buffer steps = {0};
    for (const char *rest = from + shared; *rest != '\0'; rest++) {
        kp_buffer_add(&steps, *rest == '/' ? "../" : "");
    }
    kp_buffer_add(&steps, to + shared);
    *way = kp_arena_take(arena, &steps);
    KP_TRY_ALLOC(*way, error);
    return KP_OK;
}

/* Without a URL's secrets. */
static json_t *paths_of(const kp_container *container, const char *way, kp_arena *arena) {
    json_t *paths = json_array();
    for (size_t index = 0; index < container->path_count; index++) {
        const char *path = container->paths[index];
        path = kp_is_url(path) ? kp_url_shown(path, arena)
                               : kp_arena_printf(arena, "%s%s", path[0] == '/' ? "" : way, path);
        json_t *text = json_string(path);
        if (container->path_count == 1) {
            json_decref(paths);
            return text;
        }
        if (json_array_append_new(paths, text) != 0) {
            json_decref(paths);
            return NULL;
        }
    }
    return paths;
}

/* A check file would take ${ in a container's values for a variable. */
static bool escape_variables(json_t *value) {
    bool is_done = true;
    for (size_t index = 0; index < json_array_size(value); index++) {
        is_done &= escape_variables(json_array_get(value, index));
    }
    for (void *at = json_object_iter(value); at != NULL; at = json_object_iter_next(value, at)) {
        is_done &= escape_variables(json_object_iter_value(at));
    }
    if (json_is_string(value)) {
        kp_buffer text = {0};
        for (const char *rest = json_string_value(value); *rest != '\0'; rest++) {
            kp_buffer_add(&text, strncmp(rest, "${", 2) == 0 ? "$" : "");
            kp_buffer_add_byte(&text, *rest);
        }
        is_done = json_string_set(value, kp_buffer_string(&text)) == 0;
        kp_buffer_free(&text);
    }
    return is_done;
}

static bool add_container(json_t *file, const kp_container *container, const char *container_json,
                          const char *way, kp_arena *arena) {
    json_t *keys = json_loads(container_json, 0, NULL);
    const bool is_added =
        json_object_set_new(file, "containers", json_pack("{so}", container->name, keys)) == 0;
    if (is_added) {
        (void)json_object_del(keys, kp_is_database(container) ? "path" : "url");
    }
    return is_added &&
           json_object_set_new(keys, kp_is_database(container) ? "url" : "path",
                               paths_of(container, way, arena)) == 0 &&
           (!kp_is_database(container) || container->format->names[0] == NULL ||
            json_object_set_new(keys, "format", json_string(container->format->names[0])) == 0) &&
           escape_variables(keys);
}

/* Text is quoted where any YAML reader might take it for something else. */
static int add_text(yaml_document_t *document, const char *text) {
    static const char *words[] = {"null", "true", "false", "yes", "no", "on", "off", "y", "n"};
    bool is_plain = (text[0] | 0x20) >= 'a' && (text[0] | 0x20) <= 'z';
    for (size_t index = 0; index < KP_COUNT(words); index++) {
        is_plain &= strcasecmp(text, words[index]) != 0;
    }
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    is_plain ? YAML_ANY_SCALAR_STYLE
                                             : YAML_SINGLE_QUOTED_SCALAR_STYLE);
}

/* 0 when out of memory. */
static int add_node(yaml_document_t *document, json_t *value, size_t depth) {
    const bool is_inline = depth > 2;
    int node = 0;
    if (json_is_object(value)) {
        node = yaml_document_add_mapping(
            document, NULL, is_inline ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
        for (void *at = json_object_iter(value); node != 0 && at != NULL;
             at = json_object_iter_next(value, at)) {
            const int key = add_text(document, json_object_iter_key(at));
            const int item = add_node(document, json_object_iter_value(at), depth + 1);
            node *= key && item && yaml_document_append_mapping_pair(document, node, key, item);
        }
    } else if (json_is_array(value)) {
        node = yaml_document_add_sequence(
            document, NULL, is_inline ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
        for (size_t index = 0; node != 0 && index < json_array_size(value); index++) {
            const int item = add_node(document, json_array_get(value, index), depth + 1);
            node *= item && yaml_document_append_sequence_item(document, node, item);
        }
    } else if (json_is_string(value)) {
        node = add_text(document, json_string_value(value));
    } else {
        char *text = json_dumps(value, JSON_ENCODE_ANY | KP_CHECKS_AS_JSON);
        node = text == NULL ? 0
                            : yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1,
                                                       YAML_PLAIN_SCALAR_STYLE);
        free(text);
    }
    return node;
}

static int append_yaml(void *out, unsigned char *bytes, size_t size) {
    kp_buffer_append(out, bytes, size);
    return 1;
}

static int append_json(const char *bytes, size_t size, void *out) {
    kp_buffer_append(out, bytes, size);
    return 0;
}

static bool add_yaml(kp_buffer *out, json_t *file) {
    yaml_emitter_t emitter = {0};
    yaml_document_t document = {0};
    bool is_added = yaml_emitter_initialize(&emitter) &&
                    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1) &&
                    add_node(&document, file, 0) != 0;
    if (is_added) {
        yaml_emitter_set_output(&emitter, append_yaml, out);
        yaml_emitter_set_unicode(&emitter, 1);
        yaml_emitter_set_width(&emitter, -1);
        is_added = yaml_emitter_dump(&emitter, &document);
    }
    yaml_document_delete(&document);
    yaml_emitter_delete(&emitter);
    return is_added;
}

static kp_status write_text(const char *path, kp_text text, kp_arena *arena, kp_error *error) {
    struct stat facts;
    kp_text old = {0};
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0 &&
        ((size_t)facts.st_size != text.size || kp_file_text(path, 0, arena, &old, error) != KP_OK ||
         !kp_text_equal(old, text))) {
        return KP_FAIL(
            error, KP_ERROR_USAGE,
            "%s exists, and what it holds would be lost; remove it, or name another file", path);
    }
    kp_output_file file;
    KP_TRY(kp_output_file_begin(&file, path, error));
    FILE *stream = fopen(file.draft, "wbe");
    bool is_written = stream != NULL && fwrite(text.data, 1, text.size, stream) == text.size;
    is_written &= stream != NULL && fclose(stream) == 0;
    return kp_output_file_finish(
        &file, is_written ? KP_OK : KP_FAIL_ERRNO(error, "can't write %s", path), error);
}

/* The checks name no container, so that they also run on other DATA. */
static kp_status compose(json_t *file, const char *path, const kp_container *container,
                         const char *container_json, json_t *checks, kp_arena *arena,
                         kp_error *error) {
    const char *way = NULL;
    KP_TRY(find_way_back(path, arena, &way, error));
    KP_TRY_ALLOC((container_json == NULL || strcmp(container->paths[0], "-") == 0 ||
                  add_container(file, container, container_json, way, arena)) &&
                     json_object_set(file, "checks", checks) == 0,
                 error);
    kp_buffer out = {0};
    if (kp_ends_with(path, ".json")) {
        out.failed |=
            json_dump_callback(file, append_json, &out, JSON_INDENT(2) | KP_CHECKS_AS_JSON) != 0;
        kp_buffer_add(&out, "\n");
    } else if (!add_yaml(&out, file)) {
        out.failed = true;
    }
    const char *text = kp_arena_take(arena, &out);
    KP_TRY_ALLOC(text, error);
    return write_text(path, kp_text_of(text), arena, error);
}

kp_status kp_check_file_save(const char *path, const kp_container *container,
                             const char *container_json, json_t *checks, kp_error *error) {
    kp_arena arena = {0};
    json_t *file = json_object();
    const kp_status status = compose(file, path, container, container_json, checks, &arena, error);
    json_decref(file);
    kp_arena_free(&arena);
    return status;
}

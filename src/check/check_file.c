/* Check files: `containers` with `checks`, or one bare check, or a list of them. */
#include "base/file_text.h"
#include "check/paths.h"
#include "check/rule_set.h"
#include "check/suite_state.h"

#include <strings.h>
#include <sys/stat.h>

/* The file being read, whose containers are the suite's from `first_container` on. */
typedef struct check_file {
    kp_reader reader;
    kp_suite *suite;
    size_t first_container;
} check_file;

static const kp_container *own_container(const check_file *file, const char *name) {
    for (size_t i = file->first_container; i < file->suite->containers.count; i++) {
        if (strcmp(file->suite->containers.items[i]->name, name) == 0) {
            return file->suite->containers.items[i];
        }
    }
    return NULL;
}

static kp_status add_containers(const check_file *file, const kp_node *map) {
    const kp_reader *reader = &file->reader;
    if (map == NULL) {
        return KP_OK;
    }
    if (map->kind != KP_NODE_MAP) {
        return KP_REFUSE(reader, map,
                         "'containers' must map names to containers, such as "
                         "{orders: {path: orders.csv}}");
    }
    for (size_t i = 0; i < map->count; i++) {
        const kp_node *node = &map->items[i];
        if (own_container(file, node->key) != NULL) {
            return KP_REFUSE(reader, node, "the container '%.200s' is defined above; rename one",
                             node->key);
        }
        kp_container *container = KP_NEW(reader->arena, kp_container, 1);
        KP_TRY_ALLOC(container, reader->error);
        KP_TRY(kp_container_read(reader, node, container));
        KP_TRY_ALLOC(KP_PUSH(file->suite->containers, container), reader->error);
    }
    return KP_OK;
}

static kp_status refuse_container(const check_file *file, const kp_node *check, const char *name) {
    const size_t count = file->suite->containers.count - file->first_container;
    const char **names = KP_NEW(file->reader.arena, const char *, count);
    KP_TRY_ALLOC(names, file->reader.error);
    for (size_t i = 0; i < count; i++) {
        names[i] = file->suite->containers.items[file->first_container + i]->name;
    }
    return kp_refuse_unknown(&file->reader, kp_node_entry(check, "container")->line, "container",
                             name, names, count);
}

static kp_status add_checks(const check_file *file, const kp_node *list) {
    kp_suite *suite = file->suite;
    const size_t container_count = suite->containers.count - file->first_container;
    for (size_t i = 0; i < kp_node_length(list); i++) {
        const kp_node *node = kp_node_at(list, i);
        kp_suite_entry entry = {.file = file->reader.file, .line = node->line};
        KP_TRY(kp_check_read(&file->reader, node, &entry.definition));
        const char *name = entry.definition.container_name;
        if (name != NULL && container_count > 0) {
            entry.container = own_container(file, name);
            if (entry.container == NULL) {
                return refuse_container(file, node, name);
            }
        } else if (container_count == 1) {
            entry.fallback = suite->containers.items[file->first_container];
        }
        KP_TRY_ALLOC(KP_PUSH(suite->entries, entry), file->reader.error);
    }
    return KP_OK;
}

/* By a near miss too, so that `check:` is refused as a slip for `checks:`. */
static bool has_sections(const kp_node *root) {
    static const char *const checks[] = {"checks"};
    if (root->kind != KP_NODE_MAP || kp_node_entry(root, "rule") != NULL ||
        kp_node_entry(root, "rule_type") != NULL) {
        return false;
    }
    for (size_t i = 0; i < root->count; i++) {
        if (kp_nearest_name(root->items[i].key, checks, 1) != NULL) {
            return true;
        }
    }
    return kp_node_entry(root, "containers") != NULL;
}

static kp_status add_document(const check_file *file, const kp_node *root) {
    static const char *const sections[] = {"containers", "checks"};
    if (root->kind == KP_NODE_NULL) {
        return KP_OK;
    }
    if (!has_sections(root)) {
        return add_checks(file, root);
    }
    KP_TRY(kp_node_expect_keys(&file->reader, root, "a check file", sections, KP_COUNT(sections)));
    KP_TRY(add_containers(file, kp_node_get(root, "containers")));
    return add_checks(file, kp_node_get(root, "checks"));
}

static kp_status add_text(kp_suite *suite, const char *path, kp_text text, kp_error *error) {
    const check_file file = {{path, &suite->arena, error}, suite, suite->containers.count};
    const size_t first_entry = suite->entries.count;
    kp_node root = {0};
    if (kp_ends_with(path, ".json")) {
        KP_TRY(kp_parse_json(&file.reader, text, &root));
        KP_TRY(add_document(&file, &root));
    } else {
        KP_TRY(kp_parse_yaml(&file.reader, text, &root));
        for (size_t i = 0; i < root.count; i++) {
            KP_TRY(add_document(&file, &root.items[i]));
        }
    }
    if (suite->entries.count == first_entry && suite->containers.count == file.first_container) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s holds no check; add one, or remove the file",
                       path);
    }
    return KP_OK;
}

static kp_status add_file(kp_suite *suite, const char *path, kp_error *error) {
    if (kp_is_rule_set_file(path) || kp_format_by_name(path) == KP_INPUT_RDF) {
        return kp_suite_add_shapes(suite, path, error);
    }
    kp_text text;
    KP_TRY(kp_file_text(path, KP_LARGEST_DEFINITION_MB, &suite->arena, &text, error));
    return add_text(suite, path, text, error);
}

static bool may_hold_checks(const char *name, bool is_folder) {
    return name[0] != '.' &&
           (is_folder || kp_ends_with(name, ".yaml") || kp_ends_with(name, ".yml") ||
            kp_ends_with(name, ".json") || kp_ends_with(name, ".ttl"));
}

/* Such Turtle is read with the rule set that it belongs to. */
static bool is_beside_rule_set(const kp_paths *files, const char *path) {
    const size_t stem = strlen(path) - strlen("ttl");
    for (size_t i = 0; kp_ends_with(path, ".ttl") && i < files->count; i++) {
        if (strncmp(files->items[i], path, stem) == 0 && kp_is_rule_set_file(files->items[i]) &&
            strncasecmp(files->items[i] + stem, "RuleSetVersion.", strlen("RuleSetVersion.")) ==
                0) {
            return true;
        }
    }
    return false;
}

static kp_status list_files(const char *path, kp_arena *arena, kp_paths *files, kp_error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode)) {
        const char *copy = kp_arena_string(arena, path);
        KP_TRY_ALLOC(copy != NULL && KP_PUSH(*files, copy), error);
        return KP_OK;
    }
    KP_TRY(kp_folder_list(path, may_hold_checks, arena, files, error));
    if (files->count == 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s holds no check file; their names end in .yaml, .yml, .json or .ttl",
                       path);
    }
    return KP_OK;
}

kp_status kp_suite_add_file(kp_suite *suite, const char *path, kp_error *error) {
    const size_t entry_count = suite->entries.count;
    const size_t container_count = suite->containers.count;
    kp_paths files = {0};
    kp_status status = list_files(path, &suite->arena, &files, error);
    for (size_t i = 0; status == KP_OK && i < files.count; i++) {
        if (!is_beside_rule_set(&files, files.items[i])) {
            status = add_file(suite, files.items[i], error);
        }
    }
    free(files.items);
    if (status != KP_OK) {
        suite->entries.count = entry_count;
        suite->containers.count = container_count;
    }
    return status;
}

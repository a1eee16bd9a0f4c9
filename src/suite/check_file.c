/* Check files: `containers` with `checks`, or one bare check, or a list of them. Other tools'
 * definitions are told apart here, and read in imported/. */
#include "import/dbt.h"
#include "import/suite_state.h"
#include "model/paths.h"
#include "model/rule_set.h"

#include <unistd.h>

/* The file being read, whose containers are the suite's from `first_container` on. */
typedef struct check_file {
    kp_reader reader;
    kp_suite *suite;
    size_t first_container;
    kp_text_index *containers; /* those, by name */
} check_file;

static const kp_container *own_container(const check_file *file, const char *name) {
    const size_t index = kp_text_index_find(file->containers, kp_text_of(name));
    return index != KP_NOT_INDEXED ? file->suite->containers.items[index] : NULL;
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
        KP_TRY_ALLOC(kp_text_index_add(file->containers, kp_text_of(node->key),
                                       file->suite->containers.count) &&
                         KP_PUSH(file->suite->containers, container),
                     reader->error);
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

/* A name that the file doesn't define is left to the plan. */
static bool link_others(const check_file *file, kp_check *check) {
    kp_check_input *others = KP_COPY(file->reader.arena, check->others, check->other_count, 0);
    for (size_t i = 0; others != NULL && i < check->other_count; i++) {
        if (others[i].container == NULL) {
            others[i].container = own_container(file, others[i].name);
        }
    }
    check->others = others;
    return others != NULL;
}

static kp_status add_checks(const check_file *file, const kp_node *list) {
    kp_suite *suite = file->suite;
    const size_t container_count = suite->containers.count - file->first_container;
    for (size_t i = 0; i < kp_node_length(list); i++) {
        const kp_node *node = kp_node_at(list, i);
        kp_suite_entry entry = {.file = file->reader.file, .line = node->line};
        KP_TRY(kp_check_read(&file->reader, node, &entry.definition));
        KP_TRY_ALLOC(link_others(file, &entry.definition.check), file->reader.error);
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

/* The reading of one file or folder. */
typedef struct reading {
    kp_import import;
    bool has_imports;         /* some of it is another tool's */
    kp_paths strangers;       /* the files that are no tool's that we know */
    kp_text_index containers; /* of the current file */
    kp_text_index rule_sets;  /* the paths of their files, up to "RuleSetVersion" */
} reading;

typedef kp_status (*import_fn)(kp_import *import, const kp_node *root);

/* Even with a slip in it. */
static bool is_ours(const kp_node *root) {
    static const char *const keys[] = {"rule", "rule_type", "fields"};
    for (size_t i = 0; root->kind == KP_NODE_LIST && i < root->count; i++) {
        if (is_ours(&root->items[i])) {
            return true;
        }
    }
    for (size_t i = 0; i < KP_COUNT(keys); i++) {
        if (kp_node_entry(root, keys[i]) != NULL) {
            return true;
        }
    }
    return has_sections(root);
}

/* NULL when the document is not another tool's. */
static import_fn importer_of(const kp_node *root) {
    return kp_is_contract(root)       ? kp_import_contract
           : kp_is_table_schema(root) ? kp_import_table_schema
           : kp_is_data_package(root) ? kp_import_data_package
           : is_ours(root)            ? NULL
           : kp_is_dbt(root)          ? kp_import_dbt
                                      : NULL;
}

static bool is_dbt_project(const char *path) {
    return strcmp(path, "dbt_project.yml") == 0 || kp_ends_with(path, "/dbt_project.yml");
}

static kp_status add_file(reading *state, const char *path, bool may_be_stranger) {
    kp_suite *suite = state->import.suite;
    kp_error *error = state->import.reader.error;
    KP_TRY_ALLOC(KP_PUSH(suite->files, path), error);
    if (kp_is_rule_set_file(path) || kp_format_has(kp_format_by_name(path), KP_IS_GRAPH)) {
        return kp_suite_add_shapes(suite, path, error);
    }
    if (is_dbt_project(path)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s is a dbt project within the folder; give -c that file instead", path);
    }
    state->import.reader.file = path;
    kp_text_index_free(&state->containers);
    const check_file file = {state->import.reader, suite, suite->containers.count,
                             &state->containers};
    const size_t first_entry = suite->entries.count;
    kp_node documents = {0};
    KP_TRY(kp_parse_file(&file.reader, &documents));
    bool is_known = false;
    for (size_t i = 0; i < documents.count; i++) {
        is_known |= is_ours(&documents.items[i]) || importer_of(&documents.items[i]) != NULL;
    }
    if (!is_known && may_be_stranger) {
        KP_TRY_ALLOC(KP_PUSH(state->strangers, path), error);
        return KP_OK;
    }
    bool has_imports = false;
    for (size_t i = 0; i < documents.count; i++) {
        const kp_node *root = &documents.items[i];
        const import_fn importer = importer_of(root);
        KP_TRY(importer != NULL ? importer(&state->import, root) : add_document(&file, root));
        has_imports |= importer != NULL;
    }
    state->has_imports |= has_imports;
    if (!has_imports && suite->entries.count == first_entry &&
        suite->containers.count == file.first_container) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s holds no check; add one, or remove the file",
                       path);
    }
    return KP_OK;
}

/* Other tools keep all kinds of files among their definitions. Among ours, any is a mistake. */
static kp_status settle_strangers(reading *state) {
    for (size_t i = 0; i < state->strangers.count; i++) {
        state->import.reader.file = state->strangers.items[i];
        KP_TRY(state->has_imports
                   ? kp_import_warn(&state->import, "skipped, since it holds no known definitions")
                   : add_file(state, state->strangers.items[i], false));
    }
    return KP_OK;
}

static bool may_hold_checks(const char *name, bool is_folder) {
    return name[0] != '.' &&
           (is_folder || kp_ends_with(name, ".yaml") || kp_ends_with(name, ".yml") ||
            kp_ends_with(name, ".json") || kp_ends_with(name, ".ttl"));
}

/* Such Turtle is read with the rule set that it belongs to. */
static bool is_beside_rule_set(const reading *state, const char *path) {
    return kp_ends_with(path, ".ttl") &&
           kp_text_index_find(&state->rule_sets, (kp_text){path, strlen(path) - strlen(".ttl")}) !=
               KP_NOT_INDEXED;
}

/* The file that says which of a folder's others are definitions; else the folder itself. NULL when
 * out of memory. */
static const char *descriptor_of(const char *folder, kp_arena *arena) {
    static const char *const names[] = {"dbt_project.yml", "datapackage.json", "datapackage.yaml",
                                        "datapackage.yml"};
    for (size_t i = 0; i < KP_COUNT(names); i++) {
        const char *path = kp_arena_printf(arena, "%s%s%s", folder,
                                           kp_ends_with(folder, "/") ? "" : "/", names[i]);
        if (path == NULL || access(path, F_OK) == 0) {
            return path;
        }
    }
    return folder;
}

static bool is_yaml_file(const char *name, bool is_folder) {
    return !is_folder && kp_may_hold_yaml(name, false);
}

/* Check files and contracts beside a folder's descriptor are no part of what it defines. Its tool
 * may keep any other YAML there, even templates. */
static kp_status list_neighbours(const reading *state, const char *folder, kp_paths *files) {
    const kp_reader *reader = &state->import.reader;
    size_t kept = files->count;
    KP_TRY(kp_folder_list(folder, is_yaml_file, NULL, reader->arena, files, reader->error));
    for (size_t i = kept; i < files->count; i++) {
        kp_node documents = {0};
        const kp_status status =
            kp_parse_file(&(kp_reader){files->items[i], reader->arena, reader->error}, &documents);
        KP_TRY(status != KP_ERROR_USAGE ? status : KP_OK);
        const kp_node *root = status == KP_OK && documents.count > 0 ? documents.items : NULL;
        files->items[kept] = files->items[i];
        kept +=
            root != NULL && (kp_is_contract(root) || (is_ours(root) && importer_of(root) == NULL));
    }
    files->count = kept;
    return KP_OK;
}

static kp_status list_files(reading *state, const char *given, kp_paths *files) {
    kp_arena *arena = state->import.reader.arena;
    kp_error *error = state->import.reader.error;
    const char *path =
        kp_is_folder(given) ? descriptor_of(given, arena) : kp_arena_string(arena, given);
    KP_TRY_ALLOC(path, error);
    KP_TRY_ALLOC(strcmp(path, given) == 0 ||
                     kp_notes_add(&state->import.suite->warnings,
                                  "%s: only what %s defines is read, and the YAML checks beside "
                                  "it; give -c that file, and any other check file too",
                                  given, path),
                 error);
    KP_TRY(strcmp(path, given) != 0 ? list_neighbours(state, given, files) : KP_OK);
    if (is_dbt_project(path)) {
        state->has_imports = true;
        return kp_dbt_list_project(&state->import, path, files);
    }
    if (!kp_is_folder(path)) {
        KP_TRY_ALLOC(KP_PUSH(*files, path), error);
        return KP_OK;
    }
    KP_TRY(kp_folder_list(path, may_hold_checks, NULL, arena, files, error));
    if (files->count == 0) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s holds no check file; their names end in .yaml, .yml, .json or .ttl",
                       path);
    }
    return KP_OK;
}

static kp_status add_path(reading *state, const char *path, kp_paths *files) {
    kp_suite *suite = state->import.suite;
    const size_t first_entry = suite->entries.count;
    KP_TRY(list_files(state, path, files));
    for (size_t i = 0; i < files->count; i++) {
        const char *file = files->items[i];
        KP_TRY_ALLOC(
            !kp_is_rule_set_file(file) ||
                kp_text_index_add(
                    &state->rule_sets,
                    (kp_text){file, (size_t)(strcasestr(file, ".RuleSetVersion.y") - file)}, i),
            state->import.reader.error);
    }
    for (size_t i = 0; i < files->count; i++) {
        if (!is_beside_rule_set(state, files->items[i])) {
            KP_TRY(add_file(state, files->items[i], true));
        }
    }
    KP_TRY(settle_strangers(state));
    KP_TRY(kp_import_end(&state->import, path));
    KP_TRY_ALLOC(
        !state->has_imports || suite->entries.count > first_entry ||
            kp_notes_add(&suite->warnings, "%s has no active uniqueness or not-null rule", path),
        state->import.reader.error);
    return KP_OK;
}

kp_status kp_suite_add_file(kp_suite *suite, const char *path, kp_error *error) {
    const size_t entry_count = suite->entries.count;
    const size_t container_count = suite->containers.count;
    const size_t table_count = suite->tables.count;
    const size_t skipped_count = suite->skipped.count;
    reading state = {.import = {.reader = {NULL, &suite->arena, error}, .suite = suite}};
    kp_paths files = {0};
    const kp_status status = add_path(&state, path, &files);
    free(files.items);
    free(state.strangers.items);
    free(state.import.unrun.items);
    kp_dbt_project_free(state.import.project);
    kp_text_index_free(&state.containers);
    kp_text_index_free(&state.rule_sets);
    if (status != KP_OK) {
        suite->entries.count = entry_count;
        suite->containers.count = container_count;
        suite->tables.count = table_count;
        suite->skipped.count = skipped_count;
    }
    return status;
}

/* A dbt project's folder also holds packages, built files and settings, which are not its tests. */
#include "base/file_text.h"
#include "check/imported/dbt.h"
#include "check/paths.h"
#include "check/rule_set.h"

#include <unistd.h>

static bool may_hold_properties(const char *name, bool is_folder) {
    return name[0] != '.' &&
           (is_folder || kp_ends_with(name, ".yml") || kp_ends_with(name, ".yaml"));
}

static bool may_hold_sql(const char *name, bool is_folder) {
    return name[0] != '.' && (is_folder ? !kp_is_any_of(name, KP_WORDS("generic", "fixtures"))
                                        : kp_ends_with(name, ".sql"));
}

static kp_status list_setting(kp_import *import, const kp_node *project, const char *key,
                              const char *usual, kp_entry_filter wanted, kp_paths *files) {
    const kp_reader *reader = &import->reader;
    const kp_node *folders = kp_node_get(project, key);
    for (size_t i = 0; i < (folders != NULL ? kp_node_length(folders) : 1); i++) {
        const char *folder = usual;
        KP_TRY(kp_node_name(reader, folders != NULL ? kp_node_at(folders, i) : NULL, &folder));
        if (kp_has_jinja(folder)) {
            return KP_REFUSE(reader, folders != NULL ? folders : project,
                             "'%s' is Jinja; give -c the folder itself", key);
        }
        folder = kp_path_beside(reader->file, folder, reader->arena);
        KP_TRY_ALLOC(folder, reader->error);
        if (access(folder, F_OK) == 0) {
            KP_TRY(kp_folder_list(folder, wanted, NULL, reader->arena, files, reader->error));
        }
    }
    return KP_OK;
}

static kp_status count_singular_tests(kp_import *import, const kp_node *project) {
    kp_paths queries = {0};
    kp_status status = list_setting(import, project, "test-paths", "tests", may_hold_sql, &queries);
    for (size_t i = 0; status == KP_OK && i < queries.count; i++) {
        status = kp_import_skip(import, NULL, "singular test");
    }
    free(queries.items);
    return status;
}

/* One setting's folder may be another's, or lie within it. */
static void drop_repeats(kp_paths *files) {
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (!kp_strings_have((kp_strings){files->items, kept}, files->items[i])) {
            files->items[kept++] = files->items[i];
        }
    }
    files->count = kept;
}

kp_status kp_dbt_list_project(kp_import *import, const char *path, kp_paths *files) {
    kp_reader *reader = &import->reader;
    reader->file = path;
    kp_text text;
    kp_node documents;
    KP_TRY(kp_file_text(path, KP_LARGEST_DEFINITION_MB, reader->arena, &text, reader->error));
    KP_TRY(kp_parse_yaml(reader, text, &documents));
    const kp_node *project = documents.count > 0 ? &documents.items[0] : &documents;
    if (kp_node_get(project, "data_tests") != NULL || kp_node_get(project, "tests") != NULL) {
        KP_TRY(kp_import_warn(import, "its settings for tests are not applied; only each test's "
                                      "own are"));
    }
    KP_TRY(count_singular_tests(import, project));
    /* dbt reads any table's properties from all of these, whatever each is meant for. */
    static const char *const settings[][2] = {
        {"model-paths", "models"},      {"seed-paths", "seeds"},   {"snapshot-paths", "snapshots"},
        {"analysis-paths", "analyses"}, {"macro-paths", "macros"}, {"test-paths", "tests"},
        {"function-paths", "functions"}};
    for (size_t i = 0; i < KP_COUNT(settings); i++) {
        KP_TRY(list_setting(import, project, settings[i][0], settings[i][1], may_hold_properties,
                            files));
    }
    drop_repeats(files);
    return KP_OK;
}

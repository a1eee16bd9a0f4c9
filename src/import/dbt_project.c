/* A dbt project's folder also holds packages, built files and settings, which are not its tests. */
#include "import/dbt.h"
#include "io/file_text.h"
#include "model/paths.h"

#include <unistd.h>

static bool may_hold_singular_test(const char *name, bool is_folder) {
    return name[0] != '.' && (is_folder ? !kp_is_any_of(name, KP_WORDS("generic", "fixtures"))
                                        : kp_ends_with(name, ".sql"));
}

static bool may_hold_code(const char *name, bool is_folder) {
    return name[0] != '.' && (is_folder || kp_ends_with(name, ".sql") || kp_ends_with(name, ".py"));
}

static bool may_hold_seed(const char *name, bool is_folder) {
    return name[0] != '.' && (is_folder || kp_ends_with(name, ".csv"));
}

/* A setting that names folders, and what to do with the files in them. */
typedef struct search {
    const char *key;
    const char *usual; /* also the section that its tables are in */
    kp_entry_filter wanted;
    kp_status (*take)(kp_import *import, const char *section, kp_dbt_file file);
} search;

static kp_status add_named(kp_import *import, const char *section, kp_text name, kp_dbt_file file) {
    kp_dbt_project *project = import->project;
    const char *key =
        kp_arena_printf(import->reader.arena, "%s/%.*s", section, (int)name.size, name.data);
    size_t *latest = key != NULL ? kp_text_index_at(&project->by_name, kp_text_of(key)) : NULL;
    KP_TRY_ALLOC(latest, import->reader.error);
    file.namesake = *latest != KP_NOT_INDEXED ? *latest + 1 : 0;
    KP_TRY_ALLOC(KP_PUSH(project->files, file), import->reader.error);
    *latest = project->files.count - 1;
    return KP_OK;
}

static kp_status take_table(kp_import *import, const char *section, kp_dbt_file file) {
    const char *name = kp_base_name(file.path);
    return add_named(import, section, (kp_text){name, (size_t)(strrchr(name, '.') - name)}, file);
}

static kp_status read_code(kp_import *import, kp_dbt_file *file) {
    kp_text text;
    KP_TRY(kp_file_text(file->path, KP_LARGEST_DEFINITION_MB, import->reader.arena, &text,
                        import->reader.error));
    file->code = text.data;
    return KP_OK;
}

static kp_text word_at(const char **at) {
    *at += strspn(*at, "- \t\r\n");
    const kp_text word = {*at, strcspn(*at, "(-% \t\r\n")};
    *at += word.size;
    return word;
}

/* Snapshots, generic tests and the macros behind them are blocks, as in {% test unique(...) %}. */
static kp_status take_blocks(kp_import *import, const char *section, kp_dbt_file file) {
    (void)section;
    KP_TRY(read_code(import, &file));
    /* A snapshot's file is a level of the project's settings. */
    file.within = kp_arena_printf(import->reader.arena, "%.*s/",
                                  (int)(strrchr(file.within, '.') - file.within), file.within);
    KP_TRY_ALLOC(file.within, import->reader.error);
    for (const char *at = strstr(file.code, "{%"); at != NULL; at = strstr(at, "{%")) {
        at += strlen("{%");
        const kp_text kind = word_at(&at);
        const kp_text name = word_at(&at);
        const char *test = memmem(name.data, name.size, "test_", strlen("test_"));
        file.code = at;
        if (kp_text_equal(kind, kp_text_of("snapshot"))) {
            KP_TRY(add_named(import, "snapshots", name, file));
        } else if (kp_text_equal(kind, kp_text_of("test"))) {
            KP_TRY(add_named(import, "tests", name, file));
        } else if (kp_text_equal(kind, kp_text_of("macro")) && test != NULL &&
                   (test == name.data || strncmp(test - 2, "__", 2) == 0)) {
            test += strlen("test_");
            KP_TRY(add_named(import, "tests", (kp_text){test, (size_t)(at - test)}, file));
        }
    }
    return KP_OK;
}

static kp_status take_singular_test(kp_import *import, const char *section, kp_dbt_file file) {
    (void)section;
    (void)file;
    return kp_import_skip(import, NULL, "singular test");
}

/* One setting's folder may be another's, or lie within it. */
static kp_status take_properties(kp_import *import, const char *section, kp_dbt_file file) {
    (void)section;
    kp_dbt_project *project = import->project;
    KP_TRY_ALLOC(
        kp_text_index_add(&project->by_path, kp_text_of(file.path), project->files.count) &&
            KP_PUSH(project->files, file),
        import->reader.error);
    return KP_OK;
}

static kp_status search_folder(kp_import *import, const search *job, const char *folder) {
    const kp_reader *reader = &import->reader;
    folder += strncmp(folder, "./", 2) == 0 && folder[2] != '\0' ? 2 : 0;
    folder = kp_path_beside(reader->file, folder, reader->arena);
    KP_TRY_ALLOC(folder, reader->error);
    kp_paths paths = {0};
    kp_status status =
        access(folder, F_OK) == 0
            ? kp_folder_list(folder, job->wanted, NULL, reader->arena, &paths, reader->error)
            : KP_OK;
    for (size_t i = 0; status == KP_OK && i < paths.count; i++) {
        const char *within = paths.items[i] + strlen(folder);
        status = job->take(import, job->usual,
                           (kp_dbt_file){paths.items[i], within + strspn(within, "/"), NULL, 0});
    }
    free((void *)paths.items);
    return status;
}

static kp_status search_setting(kp_import *import, const search *job) {
    const kp_reader *reader = &import->reader;
    const kp_node *folders = kp_node_get(import->project->root, job->key);
    for (size_t i = 0; i < (folders != NULL ? kp_node_length(folders) : 1); i++) {
        const char *folder = job->usual;
        KP_TRY(kp_node_name(reader, folders != NULL ? kp_node_at(folders, i) : NULL, &folder));
        if (kp_has_jinja(folder)) {
            return KP_REFUSE(reader, folders != NULL ? folders : import->project->root,
                             "'%s' is Jinja; give -c the folder itself", job->key);
        }
        KP_TRY(search_folder(import, job, folder));
    }
    return KP_OK;
}

static kp_status read_project(kp_import *import, const char *path) {
    kp_reader *reader = &import->reader;
    reader->file = path;
    kp_node *documents = KP_NEW(reader->arena, kp_node, 1);
    import->project = KP_NEW(reader->arena, kp_dbt_project, 1);
    KP_TRY_ALLOC(documents != NULL && import->project != NULL, reader->error);
    KP_TRY(kp_parse_file(reader, documents));
    import->project->root = documents->count > 0 ? documents->items : documents;
    import->project->folder_size = (size_t)(kp_base_name(path) - path);
    for (const char *const *section =
             KP_WORDS("data_tests", "tests", "models", "seeds", "snapshots", "sources");
         *section != NULL; section++) {
        KP_TRY(kp_dbt_verify_settings(import, kp_node_get(import->project->root, *section)));
    }
    return KP_OK;
}

kp_status kp_dbt_list_project(kp_import *import, const char *path, kp_paths *files) {
    /* dbt reads any table's properties from all of its folders, whatever each is meant for. */
    static const search searches[] = {
        {"test-paths", "tests", may_hold_singular_test, take_singular_test},
        {"model-paths", "models", may_hold_code, take_table},
        {"seed-paths", "seeds", may_hold_seed, take_table},
        {"snapshot-paths", "snapshots", may_hold_code, take_blocks},
        {"macro-paths", "macros", may_hold_code, take_blocks},
        {"test-paths", "tests", may_hold_code, take_blocks},
        {"model-paths", "models", kp_may_hold_yaml, take_properties},
        {"seed-paths", "seeds", kp_may_hold_yaml, take_properties},
        {"snapshot-paths", "snapshots", kp_may_hold_yaml, take_properties},
        {"analysis-paths", "analyses", kp_may_hold_yaml, take_properties},
        {"macro-paths", "macros", kp_may_hold_yaml, take_properties},
        {"test-paths", "tests", kp_may_hold_yaml, take_properties},
        {"function-paths", "functions", kp_may_hold_yaml, take_properties}};
    KP_TRY(read_project(import, path));
    for (size_t i = 0; i < KP_COUNT(searches); i++) {
        KP_TRY(search_setting(import, &searches[i]));
    }
    const kp_dbt_project *project = import->project;
    for (size_t i = 0; i < project->files.count; i++) {
        const char *file = project->files.items[i].path;
        KP_TRY_ALLOC(kp_text_index_find(&project->by_path, kp_text_of(file)) != i ||
                         KP_PUSH(*files, file),
                     import->reader.error);
    }
    return KP_OK;
}

kp_status kp_dbt_find_file(kp_import *import, const char *section, const char *name,
                           kp_dbt_file *file) {
    const kp_dbt_project *project = import->project;
    const char *key = kp_arena_printf(import->reader.arena, "%s/%s", section, name);
    KP_TRY_ALLOC(key, import->reader.error);
    const size_t index =
        project != NULL ? kp_text_index_find(&project->by_name, kp_text_of(key)) : KP_NOT_INDEXED;
    *file = index != KP_NOT_INDEXED ? project->files.items[index] : (kp_dbt_file){0};
    return file->path != NULL && strcmp(section, "models") == 0 ? read_code(import, file) : KP_OK;
}

kp_status kp_dbt_find_namesake(kp_import *import, const char *section, kp_dbt_file *file) {
    *file = import->project->files.items[file->namesake - 1];
    return strcmp(section, "models") == 0 ? read_code(import, file) : KP_OK;
}

const char *kp_dbt_current_file(const kp_import *import) {
    const kp_dbt_project *project = import->project;
    const size_t index =
        project != NULL ? kp_text_index_find(&project->by_path, kp_text_of(import->reader.file))
                        : KP_NOT_INDEXED;
    return index != KP_NOT_INDEXED ? project->files.items[index].within : "";
}

void kp_dbt_project_free(kp_dbt_project *project) {
    if (project != NULL) {
        free(project->files.items);
        kp_text_index_free(&project->by_path);
        kp_text_index_free(&project->by_name);
    }
}

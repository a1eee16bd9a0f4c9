/* dbt's properties files: finds the tables, their versions and their columns. */
#include "import/dbt.h"

/* An alias, an identifier or a schema. `name` is left as it was when there is none to use. */
static kp_status read_name_in_warehouse(kp_import *import, const kp_node *settings, const char *key,
                                        const char **name) {
    const kp_node *node = kp_node_get(settings, key);
    if (node != NULL && kp_has_jinja(node->text)) {
        return kp_import_warn(
            import, kp_arena_printf(import->reader.arena,
                                    "'%s' is Jinja, so 'name' is used in its place", key));
    }
    return kp_node_name(&import->reader, node, name);
}

static bool has_tests(const kp_node *map) {
    return kp_node_get(map, "data_tests") != NULL || kp_node_get(map, "tests") != NULL;
}

static kp_status add_tests(kp_import *import, const kp_dbt_subject *subject, const kp_node *map) {
    const kp_node *lists[] = {kp_node_get(map, "data_tests"), kp_node_get(map, "tests")};
    for (size_t list = 0; list < KP_COUNT(lists); list++) {
        for (size_t i = 0; i < kp_node_length(lists[list]); i++) {
            KP_TRY(kp_dbt_add_test(import, subject, kp_node_at(lists[list], i)));
        }
    }
    return KP_OK;
}

static kp_status add_constraints(kp_import *import, const kp_dbt_subject *subject,
                                 const kp_node *map) {
    const kp_node *list = kp_node_get(map, "constraints");
    for (size_t i = 0; i < kp_node_length(list); i++) {
        KP_TRY(kp_dbt_add_constraint(import, subject, kp_node_at(list, i)));
    }
    return KP_OK;
}

static kp_status refuse_slips(kp_import *import, const kp_node *map) {
    const kp_node *config = kp_node_get(map, "config");
    if (has_tests(config)) {
        return KP_REFUSE(&import->reader, config,
                         "tests belong beside 'config', not in it; mend the indentation");
    }
    return kp_import_refuse_slips(
        import, map, KP_WORDS("tests", "data_tests", "columns", "constraints", "tables"));
}

static kp_status add_column(kp_import *import, kp_dbt_subject subject, const kp_node *column) {
    const char *name = NULL;
    KP_TRY(kp_import_name(import, column, "a column", &name));
    KP_TRY(refuse_slips(import, column));
    subject.column = column;
    kp_node settings = {0};
    KP_TRY(kp_dbt_add_settings(import, column, &settings));
    KP_TRY(kp_dbt_add_tags(import, &settings, &subject.draft));
    KP_TRY(add_tests(import, &subject, column));
    return add_constraints(import, &subject, column);
}

static bool lists(const kp_node *list, const char *name) {
    for (size_t i = 0; i < kp_node_length(list); i++) {
        if (kp_string_equal(kp_node_at(list, i)->text, name)) {
            return true;
        }
    }
    return false;
}

/* The entry of a version's columns that says which of the model's it takes. */
static bool is_selector(const kp_node *column) {
    return kp_node_get(column, "include") != NULL || kp_node_get(column, "exclude") != NULL;
}

static bool is_inherited(const kp_node *own_columns, const char *name) {
    for (size_t i = 0; i < kp_node_length(own_columns); i++) {
        const kp_node *selector = kp_node_at(own_columns, i);
        if (is_selector(selector)) {
            const kp_node *include = kp_node_get(selector, "include");
            const bool takes_all =
                include == NULL || kp_is_any_of(include->text, KP_WORDS("all", "*"));
            return (takes_all || lists(include, name)) &&
                   !lists(kp_node_get(selector, "exclude"), name);
        }
    }
    return true;
}

/* `version` may be NULL. */
static kp_status gather_columns(kp_import *import, const kp_node *model, const kp_node *version,
                                kp_node *columns) {
    const kp_node *shared = kp_node_get(model, "columns");
    const kp_node *own = kp_node_get(version, "columns");
    columns->items =
        KP_NEW(import->reader.arena, kp_node, kp_node_length(shared) + kp_node_length(own));
    KP_TRY_ALLOC(columns->items, import->reader.error);
    for (size_t i = 0; i < kp_node_length(shared); i++) {
        if (is_inherited(own, kp_text_at(kp_node_at(shared, i), "name"))) {
            columns->items[columns->count++] = *kp_node_at(shared, i);
        }
    }
    for (size_t i = 0; i < kp_node_length(own); i++) {
        if (!is_selector(kp_node_at(own, i))) {
            columns->items[columns->count++] = *kp_node_at(own, i);
        }
    }
    return KP_OK;
}

/* A version, which may be NULL, replaces the tests and the constraints of its model. */
static kp_status add_table(kp_import *import, kp_dbt_subject subject, const kp_node *settings,
                           const kp_node *model, const kp_node *version) {
    KP_TRY(refuse_slips(import, model));
    KP_TRY(refuse_slips(import, version));
    KP_TRY(kp_dbt_read_enabled(import, settings, &subject.draft.table->is_disabled));
    KP_TRY(kp_dbt_add_tags(import, settings, &subject.draft));
    /* It tells dbt how to merge rows, and asserts nothing. */
    if (kp_node_get(settings, "unique_key") != NULL) {
        KP_TRY(kp_import_skip(import, subject.draft.table, "unique_key setting"));
    }
    kp_node columns = {.kind = KP_NODE_LIST};
    KP_TRY(gather_columns(import, model, version, &columns));
    KP_TRY(kp_dbt_read_types(import, settings, &columns, subject.draft.table));
    for (size_t i = 0; i < columns.count; i++) {
        KP_TRY(add_column(import, subject, &columns.items[i]));
    }
    KP_TRY(add_tests(import, &subject, has_tests(version) ? version : model));
    const bool has_constraints = kp_node_length(kp_node_get(version, "constraints")) > 0;
    return add_constraints(import, &subject, has_constraints ? version : model);
}

static const char *latest_version(const kp_node *model, const kp_node *versions) {
    const char *latest = kp_text_at(model, "latest_version");
    const bool is_stated = latest != NULL;
    for (size_t i = 0; !is_stated && i < kp_node_length(versions); i++) {
        const char *number = kp_text_at(kp_node_at(versions, i), "v");
        latest =
            latest == NULL || (number != NULL && strverscmp(number, latest) > 0) ? number : latest;
    }
    return latest;
}

/* A seed is its own data, which dbt reads with its `delimiter`. */
static kp_status describe_seed(kp_import *import, const kp_node *seed, const kp_node *settings,
                               const char *path, kp_described_table *table) {
    const char *delimiter = kp_text_at(settings, "delimiter");
    kp_node options[2];
    kp_node map = {.kind = KP_NODE_MAP, .key = table->name, .items = options};
    kp_add_option(&map, "path", path != NULL ? path : "-");
    kp_add_option(&map, "delimiter", kp_has_jinja(delimiter) ? NULL : delimiter);
    KP_TRY(kp_import_container(&import->reader, seed, &map, &table->dialect));
    table->own = path != NULL ? table->dialect : NULL;
    table->description.is_seed = true;
    return KP_OK;
}

/* A model, a seed or a snapshot, or one of a model's versions. */
typedef struct node {
    const char *section;
    const char *name;
    const kp_node *model;
    const kp_node *version; /* or NULL */
    const char *label;      /* of the version, such as "v2"; or NULL */
    bool is_latest;
} node;

static kp_status gather_from(kp_import *import, const node *own, const kp_dbt_file *file,
                             kp_node *settings) {
    *settings = (kp_node){0};
    KP_TRY(kp_dbt_add_code_settings(import, file->code, settings));
    KP_TRY(kp_dbt_add_settings(import, own->version, settings));
    KP_TRY(kp_dbt_add_settings(import, own->model, settings));
    return kp_dbt_add_project_settings(
        import, own->section, file->path != NULL ? file->within : kp_dbt_current_file(import),
        KP_WORDS(own->name, own->label), settings);
}

/* Several files may have one name, if all but one are disabled. */
static kp_status gather_settings(kp_import *import, const node *own, const char *stem,
                                 kp_dbt_file *file, kp_node *settings) {
    const char *defined_in = kp_text_at(own->version, "defined_in");
    KP_TRY(kp_dbt_find_file(import, own->section, defined_in != NULL ? defined_in : stem, file));
    if (file->path == NULL && own->is_latest) {
        KP_TRY(kp_dbt_find_file(import, own->section, own->name, file));
    }
    for (;;) {
        bool is_disabled = false;
        KP_TRY(gather_from(import, own, file, settings));
        KP_TRY(file->namesake > 0 ? kp_dbt_read_enabled(import, settings, &is_disabled) : KP_OK);
        if (!is_disabled) {
            return KP_OK;
        }
        KP_TRY(kp_dbt_find_namesake(import, own->section, file));
    }
}

static kp_described_table *new_table(kp_import *import) {
    kp_described_table *table = kp_import_new_table(import, KP_TOOL_DBT);
    if (table != NULL && import->project != NULL) {
        table->scope = import->project->root;
        table->package = kp_text_at(import->project->root, "name");
    }
    return table;
}

static kp_status describe_node(kp_import *import, const node *own, kp_dbt_subject *subject,
                               kp_node *settings) {
    kp_arena *arena = import->reader.arena;
    kp_described_table *table = new_table(import);
    const char *stem =
        own->label != NULL ? kp_arena_printf(arena, "%s_%s", own->name, own->label) : own->name;
    char *name = stem != NULL ? kp_arena_string(arena, stem) : NULL;
    KP_TRY_ALLOC(table != NULL && name != NULL, import->reader.error);
    for (char *dot = name; own->label != NULL && (dot = strchr(dot, '.')) != NULL;) {
        *dot = '_';
    }
    *subject = (kp_dbt_subject){.draft.table = table, .name = stem};
    table->name = table->known_as[1] = name;
    table->other_name = table->known_as[2] = own->is_latest ? own->name : NULL;
    kp_dbt_file file;
    KP_TRY(gather_settings(import, own, stem, &file, settings));
    KP_TRY(read_name_in_warehouse(import, settings, "alias", &table->known_as[0]));
    const char *schema = kp_text_at(settings, "schema");
    schema = schema != NULL ? schema : kp_text_at(settings, "target_schema");
    table->schema = kp_has_jinja(schema) ? NULL : schema;
    return strcmp(own->section, "seeds") == 0
               ? describe_seed(import, own->model, settings, file.path, table)
               : KP_OK;
}

static kp_status add_node(kp_import *import, const node *own) {
    kp_dbt_subject subject;
    kp_node settings = {0};
    KP_TRY(describe_node(import, own, &subject, &settings));
    return add_table(import, subject, &settings, own->model, own->version);
}

kp_status kp_dbt_stand_in_for_model(kp_import *import, const kp_node *place, const char *package,
                                    const char *name, const char *version,
                                    const kp_described_table **table) {
    const kp_node no_properties = {.kind = KP_NODE_MAP, .line = place->line};
    node own = {"models", name, .model = &no_properties};
    if (version[0] != '\0') {
        own.label = kp_arena_printf(import->reader.arena, "v%s", version);
        KP_TRY_ALLOC(own.label, import->reader.error);
    }
    /* The project's settings are not those of another package. */
    kp_import within = *import;
    if (package != NULL && within.project != NULL &&
        !kp_string_equal(package, kp_text_at(within.project->root, "name"))) {
        within.project = NULL;
    }
    bool has_file = false;
    for (const char *const *section = KP_WORDS("snapshots", "seeds", "models"); *section != NULL;
         section++) {
        kp_dbt_file file;
        KP_TRY(kp_dbt_find_file(&within, *section, name, &file));
        own.section = file.path != NULL ? *section : own.section;
        has_file |= file.path != NULL;
    }
    kp_dbt_subject subject;
    kp_node settings = {0};
    KP_TRY(describe_node(&within, &own, &subject, &settings));
    subject.draft.table->is_stand_in = true;
    subject.draft.table->scope = has_file ? subject.draft.table->scope : NULL;
    *table = subject.draft.table;
    KP_TRY(kp_dbt_read_enabled(import, &settings, &subject.draft.table->is_disabled));
    return kp_dbt_read_types(import, &settings, &no_properties, subject.draft.table);
}

kp_status kp_dbt_stand_in_for_source(kp_import *import, const char *source, const char *name,
                                     const kp_described_table **table) {
    const char *qualified = kp_arena_printf(import->reader.arena, "%s.%s", source, name);
    kp_described_table *made =
        qualified != NULL ? kp_import_new_stand_in(import, KP_TOOL_DBT, qualified) : NULL;
    KP_TRY_ALLOC(made, import->reader.error);
    made->qualified = qualified;
    made->schema = source;
    made->known_as[0] = name;
    *table = made;
    return KP_OK;
}

static kp_status add_model(kp_import *import, const char *section, const kp_node *model) {
    node own = {section, .model = model};
    KP_TRY(kp_import_name(import, model, "a model, a seed or a snapshot", &own.name));
    const kp_node *versions = kp_node_get(model, "versions");
    if (kp_node_length(versions) == 0) {
        return add_node(import, &own);
    }
    const char *latest = latest_version(model, versions);
    for (size_t i = 0; i < kp_node_length(versions); i++) {
        own.version = kp_node_at(versions, i);
        const char *number = kp_text_at(own.version, "v");
        if (number == NULL) {
            return KP_REFUSE(&import->reader, own.version, "a version needs a 'v', such as v: 2");
        }
        own.label = kp_arena_printf(import->reader.arena, "v%s", number);
        KP_TRY_ALLOC(own.label, import->reader.error);
        own.is_latest = kp_string_equal(number, latest);
        KP_TRY(add_node(import, &own));
    }
    return KP_OK;
}

static kp_status add_source_table(kp_import *import, const kp_node *source, const char *source_name,
                                  const kp_node *properties) {
    kp_arena *arena = import->reader.arena;
    kp_described_table *table = new_table(import);
    KP_TRY_ALLOC(table, import->reader.error);
    const char *name = NULL;
    KP_TRY(kp_import_name(import, properties, "a table", &name));
    kp_node settings = {0};
    KP_TRY(kp_dbt_add_settings(import, properties, &settings));
    KP_TRY(kp_dbt_add_settings(import, source, &settings));
    table->schema = source_name;
    table->known_as[0] = table->known_as[1] = name;
    KP_TRY(read_name_in_warehouse(import, &settings, "schema", &table->schema));
    KP_TRY(read_name_in_warehouse(import, &settings, "identifier", &table->known_as[0]));
    KP_TRY(kp_dbt_add_project_settings(import, "sources", kp_dbt_current_file(import),
                                       KP_WORDS(source_name, name), &settings));
    table->name = kp_arena_printf(arena, "%s.%s", source_name, name);
    table->qualified = kp_arena_printf(arena, "%s.%s", table->schema, table->known_as[0]);
    const kp_dbt_subject subject = {.draft.table = table,
                                    .name = kp_arena_printf(arena, "%s_%s", source_name, name),
                                    .is_source = true};
    KP_TRY_ALLOC(table->name != NULL && table->qualified != NULL && subject.name != NULL,
                 import->reader.error);
    return add_table(import, subject, &settings, properties, NULL);
}

static kp_status add_source(kp_import *import, const kp_node *source) {
    const char *source_name = NULL;
    KP_TRY(kp_import_name(import, source, "a source", &source_name));
    KP_TRY(refuse_slips(import, source));
    if (has_tests(source) || kp_node_get(source, "columns") != NULL) {
        return KP_REFUSE(&import->reader, source,
                         "a source has no tests or columns; move them to one of its 'tables'");
    }
    const kp_node *tables = kp_node_get(source, "tables");
    for (size_t i = 0; i < kp_node_length(tables); i++) {
        KP_TRY(add_source_table(import, source, source_name, kp_node_at(tables, i)));
    }
    return KP_OK;
}

bool kp_is_dbt(const kp_node *root) {
    const char *const *sections = KP_WORDS(
        "models", "sources", "seeds", "snapshots", "analyses", "macros", "exposures", "metrics",
        "functions", "semantic_models", "saved_queries", "groups", "unit_tests");
    for (size_t i = 0; root->kind == KP_NODE_MAP && i < root->count; i++) {
        if (kp_is_any_of(root->items[i].key, sections)) {
            return true;
        }
    }
    return kp_string_equal(kp_text_at(root, "version"), "2");
}

kp_status kp_import_dbt(kp_import *import, const kp_node *root) {
    const char *const *with_tests = KP_WORDS("models", "seeds", "snapshots", "sources");
    KP_TRY(kp_import_refuse_slips(import, root, with_tests));
    for (size_t at = 0; at < root->count; at++) {
        const kp_node *section = &root->items[at];
        if (kp_is_any_of(section->key, KP_WORDS("columns", "tables", "tests", "checks"))) {
            return KP_REFUSE(&import->reader, section,
                             "dbt takes no '%s' at the top of a file; mend the indentation",
                             section->key);
        }
        for (size_t i = 0; section->kind != KP_NODE_NULL && i < kp_node_length(section); i++) {
            if (strcmp(section->key, "sources") == 0) {
                KP_TRY(add_source(import, kp_node_at(section, i)));
            } else if (kp_is_any_of(section->key, with_tests)) {
                KP_TRY(add_model(import, section->key, kp_node_at(section, i)));
            } else if (strcmp(section->key, "unit_tests") == 0) {
                KP_TRY(kp_import_skip(import, NULL, "unit test"));
            }
        }
    }
    return KP_OK;
}

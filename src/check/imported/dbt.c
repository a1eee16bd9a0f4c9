/* dbt's properties files: finds the tables, their versions and their columns. */
#include "check/imported/dbt.h"

#include <stdlib.h>

bool kp_has_jinja(const char *text) {
    return kp_holds_any_of(text, KP_WORDS("{{", "{%", "{#"));
}

const kp_node *kp_dbt_config(const kp_node *map, const char *key) {
    const kp_node *node = kp_node_get(kp_node_get(map, "config"), key);
    return node != NULL ? node : kp_node_get(map, key);
}

kp_status kp_dbt_read_enabled(kp_import *import, const kp_node *map, bool *is_disabled) {
    const kp_node *node = kp_dbt_config(map, "enabled");
    if (node != NULL && kp_has_jinja(node->text)) {
        return kp_import_warn(import, "an 'enabled' that is Jinja counts as true");
    }
    bool enabled = true;
    KP_TRY(kp_node_flag(&import->reader, node, &enabled));
    *is_disabled = node != NULL ? !enabled : *is_disabled;
    return KP_OK;
}

/* An alias, an identifier or a schema. `name` is left as it was when there is none to use. */
static kp_status read_name_in_warehouse(kp_import *import, const kp_node *map, const char *key,
                                        const char **name) {
    const kp_node *node = kp_dbt_config(map, key);
    if (node != NULL && kp_has_jinja(node->text)) {
        return kp_import_warn(
            import, kp_arena_printf(import->reader.arena,
                                    "'%s' is Jinja, so 'name' is used in its place", key));
    }
    return kp_node_name(&import->reader, node, name);
}

static kp_status add_tags(kp_import *import, const kp_node *map, kp_dbt_subject *subject) {
    KP_TRY(kp_draft_add_tags(import, &subject->draft, kp_node_get(map, "tags")));
    return kp_draft_add_tags(import, &subject->draft,
                             kp_node_get(kp_node_get(map, "config"), "tags"));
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
    KP_TRY(add_tags(import, column, &subject));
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
static kp_status add_table(kp_import *import, kp_dbt_subject subject, kp_described_table table,
                           const kp_node *model, const kp_node *version) {
    subject.draft.table = KP_NEW(import->reader.arena, kp_described_table, 1);
    KP_TRY_ALLOC(subject.draft.table != NULL && table.name != NULL, import->reader.error);
    *subject.draft.table = table;
    const kp_node *const levels[] = {model, version};
    for (size_t i = 0; i < KP_COUNT(levels); i++) {
        KP_TRY(refuse_slips(import, levels[i]));
        KP_TRY(kp_dbt_read_enabled(import, levels[i], &subject.is_disabled));
        KP_TRY(add_tags(import, levels[i], &subject));
        /* It tells dbt how to merge rows, and asserts nothing. */
        if (kp_dbt_config(levels[i], "unique_key") != NULL) {
            KP_TRY(kp_import_skip(import, subject.draft.table, "unique_key setting"));
        }
    }
    kp_node columns = {.kind = KP_NODE_LIST};
    KP_TRY(gather_columns(import, model, version, &columns));
    KP_TRY(kp_dbt_read_types(import, model, &columns, &subject.types));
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

/* A model, a seed or a snapshot. */
static kp_status add_model(kp_import *import, const kp_node *model) {
    const char *name = NULL;
    const char *alias = NULL;
    KP_TRY(kp_import_name(import, model, "a model, a seed or a snapshot", &name));
    KP_TRY(read_name_in_warehouse(import, model, "alias", &alias));
    const kp_dbt_subject subject = {0};
    const kp_node *versions = kp_node_get(model, "versions");
    if (kp_node_length(versions) == 0) {
        const kp_described_table table = {.name = name, .known_as = {alias, name}};
        return add_table(import, subject, table, model, NULL);
    }
    const char *latest = latest_version(model, versions);
    for (size_t i = 0; i < kp_node_length(versions); i++) {
        const kp_node *version = kp_node_at(versions, i);
        const char *number = kp_text_at(version, "v");
        if (number == NULL) {
            return KP_REFUSE(&import->reader, version, "a version needs a 'v', such as v: 2");
        }
        char *numbered = kp_arena_printf(import->reader.arena, "%s_v%s", name, number);
        KP_TRY_ALLOC(numbered, import->reader.error);
        for (char *dot = strchr(numbered, '.'); dot != NULL; dot = strchr(dot, '.')) {
            *dot = '_';
        }
        kp_described_table table = {
            .name = numbered,
            .known_as = {alias, numbered, kp_string_equal(number, latest) ? name : NULL}};
        KP_TRY(read_name_in_warehouse(import, version, "alias", &table.known_as[0]));
        KP_TRY(add_table(import, subject, table, model, version));
    }
    return KP_OK;
}

static kp_status add_source(kp_import *import, const kp_node *source) {
    kp_arena *arena = import->reader.arena;
    const char *source_name = NULL;
    KP_TRY(kp_import_name(import, source, "a source", &source_name));
    KP_TRY(refuse_slips(import, source));
    if (has_tests(source) || kp_node_get(source, "columns") != NULL) {
        return KP_REFUSE(&import->reader, source,
                         "a source has no tests or columns; move them to one of its 'tables'");
    }
    const char *schema = source_name;
    KP_TRY(read_name_in_warehouse(import, source, "schema", &schema));
    kp_dbt_subject subject = {0};
    KP_TRY(kp_dbt_read_enabled(import, source, &subject.is_disabled));
    KP_TRY(add_tags(import, source, &subject));
    const kp_node *tables = kp_node_get(source, "tables");
    for (size_t i = 0; i < kp_node_length(tables); i++) {
        const kp_node *node = kp_node_at(tables, i);
        const char *name = NULL;
        KP_TRY(kp_import_name(import, node, "a table", &name));
        const char *identifier = name;
        KP_TRY(read_name_in_warehouse(import, node, "identifier", &identifier));
        const kp_described_table table = {
            .name = kp_arena_printf(arena, "%s.%s", source_name, name),
            .qualified = kp_arena_printf(arena, "%s.%s", schema, identifier),
            .known_as = {identifier, name}};
        KP_TRY_ALLOC(table.qualified, import->reader.error);
        KP_TRY(add_table(import, subject, table, node, NULL));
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
                KP_TRY(add_model(import, kp_node_at(section, i)));
            } else if (strcmp(section->key, "unit_tests") == 0) {
                KP_TRY(kp_import_skip(import, NULL, "unit test"));
            }
        }
    }
    return KP_OK;
}

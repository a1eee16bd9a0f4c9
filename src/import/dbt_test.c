/* One of dbt's generic tests as checks. */
#include "import/dbt.h"
#include "model/decimal.h"

#define OWN_CHECK "write it as a keyproof check"

/* The NULL rules are those of each test's SQL. */
typedef struct known_test {
    const char *name;
    const kp_rule *rule;
    kp_nulls nulls;
    const char *columns;         /* the argument that names them */
    const char *const others[5]; /* its other arguments */
} known_test;

static const known_test known_tests[] = {
    {"unique", &kp_unique_rule, KP_NULLS_SKIP_ANY, "column_name", {0}},
    {"not_null", &kp_not_null_rule, KP_NULLS_VALUE, "column_name", {0}},
    {"dbt_utils.unique_combination_of_columns",
     &kp_unique_rule,
     KP_NULLS_VALUE,
     "combination_of_columns",
     {"quote_columns"}},
    {"dbt_expectations.expect_column_values_to_be_unique",
     &kp_unique_rule,
     KP_NULLS_SKIP_ANY,
     "column_name",
     {"row_condition"}},
    {"dbt_expectations.expect_compound_columns_to_be_unique",
     &kp_unique_rule,
     KP_NULLS_SKIP_ALL,
     "column_list",
     {"quote_columns", "row_condition", "ignore_row_if"}},
    {"relationships", &kp_exists_in_rule, KP_NULLS_SKIP_ANY, "column_name", {"to", "field"}},
    {"dbt_utils.relationships_where",
     &kp_exists_in_rule,
     KP_NULLS_SKIP_ANY,
     "column_name",
     {"to", "field", "from_condition", "to_condition"}},
};

static const known_test *known_as(const char *name) {
    name += strncmp(name, "dbt.", strlen("dbt.")) == 0 ? strlen("dbt.") : 0;
    for (size_t i = 0; i < KP_COUNT(known_tests); i++) {
        if (strcmp(known_tests[i].name, name) == 0) {
            return &known_tests[i];
        }
    }
    return NULL;
}

/* Only its name tells. Counting different values is not asserting a key. */
static bool is_about_uniqueness(const char *name) {
    static const char *const unique[] = {"unique"};
    return kp_nearest_name(name, unique, 1) != NULL ||
           (kp_holds_any_of(name, KP_WORDS("uniq", "duplicat", "dupes", "dups", "primary_key")) &&
            !kp_holds_any_of(name, KP_WORDS("unique_value_count")));
}

static const kp_node *argument(const kp_node *body, const char *key) {
    const kp_node *node = kp_node_get(kp_node_get(body, "arguments"), key);
    return node != NULL ? node : kp_node_get(body, key);
}

/* An argument that we don't know means that the project has its own macro of that name. */
static kp_status verify_arguments(kp_import *import, const known_test *test, const kp_node *map,
                                  kp_draft *draft) {
    for (size_t i = 0; map != NULL && map->kind == KP_NODE_MAP && i < map->count; i++) {
        const char *key = map->items[i].key;
        if (kp_dbt_is_argument(key) && strcmp(key, "column_name") != 0 &&
            !kp_is_any_of(key, test->others) && strcmp(key, test->columns) != 0) {
            KP_TRY(kp_draft_obstruct(
                import, draft, "it takes no argument '%.200s'; mend that, or " OWN_CHECK, key));
        }
    }
    return KP_OK;
}

static kp_status read_arguments(kp_import *import, const known_test *test, const kp_node *body,
                                kp_dbt_keys *keys) {
    static const char *const ignored_rows[] = {"all_values_are_missing", "any_value_is_missing"};
    kp_draft *draft = &keys->draft;
    KP_TRY(verify_arguments(import, test, body, draft));
    KP_TRY(verify_arguments(import, test, kp_node_get(body, "arguments"), draft));
    const kp_node *columns = argument(body, test->columns);
    if (strcmp(test->columns, "column_name") != 0 && columns == NULL) {
        KP_TRY(kp_draft_obstruct(import, draft, "it has no '%s'; list the key's columns there",
                                 test->columns));
    }
    /* On a column, dbt takes a `column_name` only from `arguments`. */
    const bool is_replaced = keys->column != NULL && columns == kp_node_get(body, "column_name");
    keys->own = is_replaced ? NULL : columns;
    keys->quotes = argument(body, "quote_columns");
    keys->condition =
        argument(body, test->rule == &kp_exists_in_rule ? "from_condition" : "row_condition");
    keys->other = argument(body, "field");
    keys->other_condition = argument(body, "to_condition");
    size_t ignored = 0;
    KP_TRY(kp_node_choice(&import->reader, argument(body, "ignore_row_if"), ignored_rows,
                          KP_COUNT(ignored_rows), &ignored));
    draft->check.nulls = ignored == 1 ? KP_NULLS_SKIP_ANY : test->nulls;
    if (test->rule != &kp_exists_in_rule) {
        return KP_OK;
    }
    return argument(body, "to") != NULL && keys->other != NULL
               ? kp_dbt_read_target(import, argument(body, "to"), &keys->target, draft)
               : kp_draft_obstruct(import, draft,
                                   "it needs 'to' and 'field', such as ref('users') and id");
}

/* NULL when out of memory. */
static const char *without_spaces(kp_arena *arena, const char *text) {
    kp_buffer out = {0};
    for (; *text != '\0'; text++) {
        kp_buffer_append(&out, text, strchr(" \t\r\n", *text) == NULL);
    }
    return kp_arena_take(arena, &out);
}

/* dbt counts the rows of a test's query: one for each repeated key, or else for each anomalous row.
 */
static kp_status read_fail_calc(kp_import *import, const kp_node *settings, kp_draft *draft) {
    const char *text = "count(*)";
    KP_TRY(kp_node_text(&import->reader, kp_node_get(settings, "fail_calc"), &text));
    const char *bare = without_spaces(import->reader.arena, text);
    KP_TRY_ALLOC(bare, import->reader.error);
    const bool is_unique = draft->check.rule == &kp_unique_rule;
    if (kp_is_any_of(bare, KP_WORDS("count(*)", "count(1)"))) {
        draft->check.allows_groups = is_unique;
        return KP_OK;
    }
    if (is_unique && kp_is_any_of(bare, KP_WORDS("sum(n_records)", "coalesce(sum(n_records),0)"))) {
        return KP_OK;
    }
    return kp_draft_obstruct(import, draft,
                             "its fail_calc is %.200s; use count(*) or sum(n_records)", text);
}

/* `key` is error_if or warn_if. */
static kp_status read_threshold(kp_import *import, const kp_node *settings, const char *key,
                                kp_draft *draft) {
    const char *text = "!=0";
    KP_TRY(kp_node_text(&import->reader, kp_node_get(settings, key), &text));
    const char *bare = without_spaces(import->reader.arena, text);
    KP_TRY_ALLOC(bare, import->reader.error);
    if (kp_is_any_of(bare, KP_WORDS("!=0", "<>0", ">0", ">=1"))) {
        return KP_OK;
    }
    const bool is_inclusive = strncmp(bare, ">=", 2) == 0;
    uint64_t count = 0;
    uint64_t denominator = 0;
    if (bare[0] != '>' || !kp_decimal_parse(bare + 1 + is_inclusive, &count, &denominator) ||
        denominator != 1 || count < is_inclusive) {
        return kp_draft_obstruct(
            import, draft, "its %s is '%.200s'; use a form such as '>10' or '!=0'", key, text);
    }
    draft->check.allowed = count - is_inclusive;
    draft->limit = kp_arena_printf(import->reader.arena, "%s %s", key, bare);
    KP_TRY_ALLOC(draft->limit, import->reader.error);
    return KP_OK;
}

/* A limit above the threshold changes dbt's count, but not its verdict. */
static kp_status verify_limit(kp_import *import, const kp_node *limit, kp_draft *draft) {
    uint64_t most = 0;
    uint64_t denominator = 0;
    if (limit == NULL || (limit->text != NULL && kp_decimal_parse(limit->text, &most, &denominator)
                              ? most > draft->check.allowed
                              : draft->check.allowed == 0)) {
        return KP_OK;
    }
    return kp_draft_obstruct(import, draft,
                             "its limit may keep it from ever failing; raise or remove the limit");
}

/* A test that warns sooner than it fails is two checks. */
static kp_status add_at_thresholds(kp_import *import, const kp_node *settings, kp_draft failing) {
    bool only_warns = false;
    KP_TRY(kp_dbt_read_severity(import, settings, &only_warns));
    kp_draft warning = failing;
    warning.check.only_warns = true;
    if (!only_warns) {
        KP_TRY(read_threshold(import, settings, "error_if", &failing));
        KP_TRY(verify_limit(import, kp_node_get(settings, "limit"), &failing));
        failing.check.allows_groups &= failing.check.allowed > 0;
        KP_TRY(kp_import_add(import, &failing));
        if (failing.obstacle != NULL || failing.check.allowed == 0) {
            return KP_OK;
        }
    }
    KP_TRY(read_threshold(import, settings, "warn_if", &warning));
    KP_TRY(verify_limit(import, kp_node_get(settings, "limit"), &warning));
    warning.check.allows_groups &= warning.check.allowed > 0;
    return only_warns || warning.check.allowed < failing.check.allowed
               ? kp_import_add(import, &warning)
               : KP_OK;
}

/* A test is its name alone, or its name mapped to its body, or a body with a `test_name`. */
static kp_status split_test(const kp_reader *reader, const kp_node *node, const char **name,
                            const kp_node **body) {
    *name = node->kind == KP_NODE_SCALAR ? node->text : kp_text_at(node, "test_name");
    *body = node;
    if (*name == NULL && node->kind == KP_NODE_MAP && node->count == 1 &&
        (node->items->kind == KP_NODE_MAP || node->items->kind == KP_NODE_NULL)) {
        *name = node->items->key;
        *body = node->items;
    }
    if (*name == NULL) {
        return KP_REFUSE(reader, node,
                         "a test must be a name, or one name with its settings indented below it");
    }
    return KP_OK;
}

/* Some projects keep settings among the arguments, where dbt finds them too. In the project's
 * settings, a test is under the folders of its properties file, without the first. */
static kp_status gather_settings(kp_import *import, const kp_dbt_subject *subject, const char *kind,
                                 const kp_node *body, kp_node *settings) {
    KP_TRY(kp_dbt_add_settings(import, body, settings));
    KP_TRY(kp_dbt_add_settings(import, kp_node_get(body, "arguments"), settings));
    if (import->project == NULL) {
        return KP_OK;
    }
    const char *name = kp_dbt_test_name(subject, kind, body, import->reader.arena);
    KP_TRY_ALLOC(name, import->reader.error);
    const char *file = import->reader.file;
    const char *slash = strchr(file + KP_MIN(import->project->folder_size, strlen(file)), '/');
    return kp_dbt_add_project_settings(import, "data_tests", slash != NULL ? slash + 1 : "",
                                       KP_WORDS(name), settings);
}

/* A project's own macro comes before dbt's of the same name. */
static kp_status verify_macro(kp_import *import, kp_draft *draft) {
    kp_dbt_file own;
    KP_TRY(kp_dbt_find_file(import, "tests", draft->kind, &own));
    return own.path == NULL
               ? KP_OK
               : kp_draft_obstruct(import, draft,
                                   "%s gives it another meaning; to run it as dbt's own test, give "
                                   "-c the properties files and not the project",
                                   own.path);
}

kp_status kp_dbt_add_test(kp_import *import, const kp_dbt_subject *subject, const kp_node *node) {
    kp_draft draft = subject->draft;
    const kp_node *body = NULL;
    draft.node = node;
    KP_TRY(split_test(&import->reader, node, &draft.kind, &body));
    bool is_disabled = false;
    kp_node settings = {0};
    KP_TRY(gather_settings(import, subject, draft.kind, body, &settings));
    KP_TRY(kp_dbt_read_enabled(import, &settings, &is_disabled));
    if (is_disabled || draft.table->is_disabled) {
        return kp_import_skip(import, draft.table,
                              kp_arena_printf(import->reader.arena, "disabled %s", draft.kind));
    }
    const known_test *test = known_as(draft.kind);
    if (test == NULL && !is_about_uniqueness(draft.kind)) {
        return kp_import_skip(import, draft.table, draft.kind);
    }
    KP_TRY(kp_node_name(&import->reader, kp_node_get(body, "name"), &draft.check.name));
    KP_TRY(kp_dbt_add_tags(import, &settings, &draft));
    draft.check.rule = test != NULL ? test->rule : &kp_unique_rule;
    if (test == NULL) {
        draft.obstacle = "keyproof doesn't know what this test means; use unique or "
                         "dbt_utils.unique_combination_of_columns, or " OWN_CHECK;
        return kp_import_add(import, &draft);
    }
    KP_TRY(verify_macro(import, &draft));
    kp_dbt_keys keys = {draft, subject->column, .where = kp_node_get(&settings, "where")};
    KP_TRY(read_arguments(import, test, body, &keys));
    KP_TRY(read_fail_calc(import, &settings, &keys.draft));
    kp_draft drafts[KP_DBT_MOST_READINGS];
    size_t count = 0;
    KP_TRY(kp_dbt_read_keys(import, &keys, drafts, &count));
    for (size_t i = 0; i < count; i++) {
        KP_TRY(add_at_thresholds(import, &settings, drafts[i]));
    }
    return KP_OK;
}

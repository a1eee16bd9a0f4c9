/* The Open Data Contract Standard, version 3. It doesn't say whether NULLs repeat each other; the
 * Data Contract CLI leaves them out, as SQL's UNIQUE does, and so do we. */
#include "import/contract.h"

#include "import/warehouse_type.h"
#include "model/decimal.h"

/* An object, or a property at any depth. */
typedef struct element {
    kp_draft draft; /* what its checks start from */
    const kp_node *node;
    const char *field;   /* NULL for an object */
    const char *sql;     /* the field as a filter spells it */
    const char *present; /* the filter for rows that have its parent; NULL at the top */
} element;

/* The Spark type that equates the spellings of the property's values; "" for text. NULL when out
 * of memory. */
static const char *type_of(kp_arena *arena, const kp_node *property) {
    const char *type = kp_text_at(property, "logicalType");
    const char *format = kp_text_at(kp_node_get(property, "logicalTypeOptions"), "format");
    const bool is_iso = format == NULL || strncmp(format, "yyyy-MM-dd", strlen("yyyy-MM-dd")) == 0;
    if (kp_is_any_of(type, KP_WORDS("integer")) &&
        kp_is_any_of(format, KP_WORDS("u64", "i128", "u128"))) {
        return KP_WIDEST_INTEGER;
    }
    /* Version 3.0 calls a timestamp a date too. */
    const char *usual = kp_is_any_of(type, KP_WORDS("integer"))                       ? "bigint"
                        : kp_is_any_of(type, KP_WORDS("number"))                      ? "double"
                        : kp_is_any_of(type, KP_WORDS("date", "timestamp")) && is_iso ? "timestamp"
                                                                                      : NULL;
    if (usual == NULL) {
        return kp_is_any_of(type, KP_WORDS("boolean")) ? "boolean" : "";
    }
    /* As doubles, the long ids of a decimal column would repeat each other. */
    const char *physical = kp_text_at(property, "physicalType");
    const char *exact = physical != NULL ? kp_warehouse_type(arena, physical) : "";
    return exact == NULL || exact[0] != '\0' ? exact : usual;
}

static kp_status read_names(kp_import *import, const kp_node *node, const char **logical,
                            const char **physical) {
    KP_TRY(kp_import_name(import, node, "an object or a property", logical));
    const char *written = kp_text_at(node, "physicalName");
    const bool has_variable = kp_holds_any_of(written, KP_WORDS("${"));
    *physical = written != NULL && written[0] != '\0' && !has_variable ? written : *logical;
    return has_variable ? kp_import_warn(import, "'physicalName' has a variable, so 'name' is used "
                                                 "in its place")
                        : KP_OK;
}

static kp_status name_property(kp_import *import, const element *parent, const char *name,
                               element *property) {
    kp_arena *arena = import->reader.arena;
    kp_buffer sql = {0};
    property->field = name;
    if (parent->field != NULL) {
        kp_buffer_printf(&sql, "%s.", parent->sql);
        property->field = kp_arena_printf(arena, "%s.%s", parent->field, name);
        property->present = kp_arena_printf(arena, "%s IS NOT NULL", parent->sql);
    }
    kp_buffer_add_quoted(&sql, kp_text_of(name), '`');
    property->sql = kp_arena_take(arena, &sql);
    KP_TRY_ALLOC(property->sql != NULL && property->field != NULL &&
                     (parent->field == NULL || property->present != NULL),
                 import->reader.error);
    return KP_OK;
}

static kp_status enter_property(kp_import *import, const element *parent, const kp_node *node,
                                element *property) {
    const char *logical = NULL;
    const char *physical = NULL;
    KP_TRY(read_names(import, node, &logical, &physical));
    *property = (element){.draft = parent->draft, .node = node};
    property->draft.node = node;
    return name_property(import, parent, physical, property);
}

static kp_status describe_column(kp_import *import, const element *property,
                                 kp_described_column *column) {
    const char *type = type_of(import->reader.arena, property->node);
    KP_TRY_ALLOC(type, import->reader.error);
    const char *format = kp_text_at(kp_node_get(property->node, "logicalTypeOptions"), "format");
    column->field = property->field;
    column->type = property->present == NULL && type[0] != '\0' ? type : NULL;
    column->is_exact = strcmp(type, "double") == 0 &&
                       !kp_is_any_of(format, KP_WORDS("f32", "f64")) &&
                       !kp_holds_any_of(kp_text_at(property->node, "physicalType"),
                                        KP_WORDS("float", "double", "real"));
    return KP_OK;
}

static kp_status add_key_field(kp_import *import, const element *property, kp_draft *draft) {
    kp_described_column column = {0};
    KP_TRY(describe_column(import, property, &column));
    KP_TRY(kp_declare_as(&import->reader, draft->table, column.field, &column));
    return kp_draft_add_field(import, draft, column.field);
}

/* A property is required only in the rows that have its parent. */
static kp_status add_own_field(kp_import *import, const element *property, kp_draft *draft) {
    if (draft->check.rule == &kp_unique_rule) {
        return add_key_field(import, property, draft);
    }
    draft->check.filter = property->present;
    return kp_draft_add_field(import, draft, property->field);
}

static kp_status add_listed_fields(kp_import *import, const element *parent, const kp_node *list,
                                   kp_draft *draft) {
    const kp_node *properties = kp_node_get(parent->node, "properties");
    for (size_t i = 0; i < kp_node_length(list); i++) {
        const char *name = "";
        KP_TRY(kp_node_name(&import->reader, kp_node_at(list, i), &name));
        size_t at = 0;
        while (at < kp_node_length(properties) &&
               !kp_string_equal(kp_text_at(kp_node_at(properties, at), "name"), name)) {
            at++;
        }
        element property = {0};
        KP_TRY(at < kp_node_length(properties)
                   ? enter_property(import, parent, kp_node_at(properties, at), &property)
                   : name_property(import, parent, name, &property));
        KP_TRY(add_key_field(import, &property, draft));
    }
    return KP_OK;
}

/* The coverage of at most, or of less than, `numerator / denominator` percent of anomalous rows.
 * No count of rows can tell "less than" from at most one part in 10^19 less. */
static bool cover(uint64_t numerator, uint64_t denominator, bool is_strict, kp_coverage *coverage) {
    const uint64_t finest = UINT64_C(10000000000000000000);
    if (denominator > finest / 100 || numerator > denominator * 100) {
        return false;
    }
    *coverage = (kp_coverage){denominator * 100 - numerator, denominator * 100};
    if (is_strict) {
        *coverage =
            (kp_coverage){coverage->numerator * (finest / coverage->denominator) + 1, finest};
    }
    while (coverage->denominator > 1 && coverage->numerator % 10 == 0) {
        *coverage = (kp_coverage){coverage->numerator / 10, coverage->denominator / 10};
    }
    return true;
}

static kp_status read_operator(kp_import *import, const kp_node *bound, bool is_percent,
                               kp_draft *draft) {
    const bool is_strict = strcmp(bound->key, "mustBeLessThan") == 0;
    uint64_t numerator = 0;
    uint64_t denominator = 1;
    bool is_known = bound->text != NULL && kp_decimal_parse(bound->text, &numerator, &denominator);
    is_known &= is_strict ? numerator > 0
                          : strcmp(bound->key, "mustBeLessOrEqualTo") == 0 ||
                                (strcmp(bound->key, "mustBe") == 0 && numerator == 0);
    if (is_known && is_percent) {
        is_known = cover(numerator, denominator, is_strict, &draft->check.coverage);
    } else if (is_known) {
        draft->check.allowed = (numerator - is_strict) / denominator;
    }
    if (!is_known) {
        return kp_draft_obstruct(import, draft,
                                 "its '%.200s' is no plain upper limit; use 'mustBe: 0', or "
                                 "mustBeLessThan or mustBeLessOrEqualTo with a number",
                                 bound->key);
    }
    if (numerator > 0) {
        draft->limit = kp_arena_printf(import->reader.arena, "%s %s%s", bound->key, bound->text,
                                       is_percent ? "%" : "");
        KP_TRY_ALLOC(draft->limit, import->reader.error);
    }
    return KP_OK;
}

/* All of a rule's operators must hold, so each is a check. With none, no row may break it. */
static kp_status add_at_operators(kp_import *import, const kp_node *rule, kp_draft draft) {
    const char *unit = kp_text_at(rule, "unit");
    const bool is_percent = kp_is_any_of(unit, KP_WORDS("percent", "percentage", "%"));
    if (unit != NULL && !is_percent && !kp_is_any_of(unit, KP_WORDS("rows"))) {
        KP_TRY(
            kp_draft_obstruct(import, &draft, "its unit is '%.200s'; use rows or percent", unit));
    }
    bool has_operator = false;
    for (size_t i = 0; i < rule->count; i++) {
        const kp_node *bound = &rule->items[i];
        const bool is_vacuous =
            strcmp(bound->key, "mustBeGreaterOrEqualTo") == 0 && kp_string_equal(bound->text, "0");
        if (strncmp(bound->key, "must", strlen("must")) == 0 && bound->kind != KP_NODE_NULL &&
            !is_vacuous) {
            kp_draft bounded = draft;
            KP_TRY(read_operator(import, bound, is_percent, &bounded));
            KP_TRY(kp_import_add(import, &bounded));
            has_operator = true;
        }
    }
    return has_operator ? KP_OK : kp_import_add(import, &draft);
}

static bool mentions(const kp_node *node, const char *const *words) {
    for (size_t i = 0; node != NULL && i < node->count; i++) {
        if (kp_holds_any_of(node->items[i].key, words) || mentions(&node->items[i], words)) {
            return true;
        }
    }
    return node != NULL && kp_holds_any_of(node->text, words);
}

static bool is_about_uniqueness(const kp_node *rule, const char *metric) {
    const char *const *words = KP_WORDS("uniq", "duplicat");
    return kp_is_any_of(kp_text_at(rule, "dimension"), KP_WORDS("uniqueness", "uq")) ||
           kp_holds_any_of(metric, words) || mentions(kp_node_get(rule, "implementation"), words) ||
           mentions(kp_node_get(rule, "query"),
                    KP_WORDS("duplicat", "distinct", "having count", "row_number"));
}

static kp_status add_quality_rule(kp_import *import, const element *owner, const kp_node *rule) {
    if (rule->kind != KP_NODE_MAP) {
        return KP_REFUSE(&import->reader, rule,
                         "a quality rule must be a mapping, such as {metric: duplicateValues, "
                         "mustBe: 0}");
    }
    KP_TRY(kp_import_refuse_slips(import, rule, KP_WORDS("metric", "arguments")));
    /* Version 3.0 has `rule: duplicateCount` and `nullCheck`. */
    const char *metric = kp_text_at(rule, "metric");
    metric = metric != NULL ? metric : kp_text_at(rule, "rule");
    const char *type = kp_text_at(rule, "type");
    const bool is_library = type == NULL || kp_is_any_of(type, KP_WORDS("library"));
    kp_draft draft = owner->draft;
    draft.node = rule;
    draft.kind = !is_library ? type : metric != NULL ? metric : "text";
    draft.check.name = kp_text_at(rule, kp_text_at(rule, "id") != NULL ? "id" : "name");
    draft.check.only_warns =
        kp_is_any_of(kp_text_at(rule, "severity"),
                     KP_WORDS("warning", "warn", "info", "low", "minor", "trivial"));
    KP_TRY(kp_draft_add_tags(import, &draft, kp_node_get(rule, "tags")));
    const kp_node *listed = kp_node_get(kp_node_get(rule, "arguments"), "properties");
    if (is_library && kp_is_any_of(metric, KP_WORDS("duplicateValues", "duplicateCount"))) {
        if ((owner->field == NULL) == (listed == NULL)) {
            KP_TRY(kp_draft_obstruct(import, &draft,
                                     "its key is unclear; put the rule on the object with "
                                     "'arguments: {properties: [...]}', or on a property without"));
        }
        KP_TRY(owner->field != NULL ? add_own_field(import, owner, &draft)
                                    : add_listed_fields(import, owner, listed, &draft));
        return add_at_operators(import, rule, draft);
    }
    if (is_library && owner->field != NULL && kp_is_any_of(metric, KP_WORDS("nullValues"))) {
        draft.check.rule = &kp_not_null_rule;
        KP_TRY(kp_draft_add_field(import, &draft, owner->field));
        return add_at_operators(import, rule, draft);
    }
    if (!is_about_uniqueness(rule, metric)) {
        return kp_import_skip(import, draft.table, draft.kind);
    }
    draft.obstacle = "this quality rule is about uniqueness, in a form that keyproof doesn't run; "
                     "write it with 'metric: duplicateValues'";
    return kp_import_add(import, &draft);
}

static kp_status add_flag(kp_import *import, const element *property, const char *key,
                          const kp_rule *rule) {
    kp_draft draft = property->draft;
    draft.node = kp_node_get(property->node, key);
    draft.kind = key;
    draft.check.rule = rule;
    bool is_set = false;
    KP_TRY(kp_node_flag(&import->reader, draft.node, &is_set));
    if (!is_set) {
        return KP_OK;
    }
    KP_TRY(add_own_field(import, property, &draft));
    return kp_import_add(import, &draft);
}

static kp_status add_type_options(kp_import *import, const element *property) {
    const kp_node *options = kp_node_get(property->node, "logicalTypeOptions");
    KP_TRY(kp_import_refuse_slips(import, options, KP_WORDS("uniqueItems")));
    for (size_t i = 0; options != NULL && options->kind == KP_NODE_MAP && i < options->count; i++) {
        if (strcmp(options->items[i].key, "uniqueItems") != 0) {
            KP_TRY(kp_import_skip(import, property->draft.table, options->items[i].key));
        }
    }
    kp_draft draft = property->draft;
    draft.node = kp_node_get(options, "uniqueItems");
    draft.kind = "uniqueItems";
    KP_TRY(kp_node_flag(&import->reader, draft.node, &draft.check.by_element));
    if (!draft.check.by_element) {
        return KP_OK;
    }
    /* On a column that is no array, this fails where `by_element` would be ignored. */
    draft.check.filter = kp_arena_printf(import->reader.arena, "size(%s) >= 0", property->sql);
    KP_TRY_ALLOC(draft.check.filter, import->reader.error);
    draft.check.nulls = KP_NULLS_VALUE;
    KP_TRY(kp_draft_add_field(import, &draft, property->field));
    return kp_import_add(import, &draft);
}

static kp_status add_contents(kp_import *import, const element *owner);
static kp_status add_property(kp_import *import, const element *property);

/* An array's items, or a map's keys or values. `node` may be NULL. */
static kp_status add_members(kp_import *import, const element *owner, const kp_node *node) {
    if (node == NULL) {
        return KP_OK;
    }
    element members = *owner;
    members.node = members.draft.node = node;
    members.present = owner->sql;
    members.draft.is_of_members = true;
    members.draft.obstacle = "it is inside an array or a map; for an array whose items differ, use "
                             "'logicalTypeOptions: {uniqueItems: true}'";
    KP_TRY(add_property(import, &members));
    return add_flag(import, &members, "primaryKey", &kp_unique_rule);
}

static kp_status add_property(kp_import *import, const element *property) {
    const kp_node *node = property->node;
    KP_TRY(kp_import_refuse_slips(import, node, KP_WORDS("unique", "required", "primaryKey")));
    KP_TRY(add_flag(import, property, "unique", &kp_unique_rule));
    KP_TRY(add_flag(import, property, "required", &kp_not_null_rule));
    KP_TRY(add_type_options(import, property));
    if (kp_node_get(node, "enum") != NULL) {
        KP_TRY(kp_import_skip(import, property->draft.table, "enum"));
    }
    KP_TRY(add_members(import, property, kp_node_get(node, "items")));
    KP_TRY(add_members(import, property, kp_node_get(kp_node_get(node, "map"), "key")));
    KP_TRY(add_members(import, property, kp_node_get(kp_node_get(node, "map"), "value")));
    return add_contents(import, property);
}

/* Each level has a primary key of its own: one made of them all would assert less. */
static kp_status add_contents(kp_import *import, const element *owner) {
    KP_TRY(kp_import_refuse_slips(import, owner->node,
                                  KP_WORDS("properties", "quality", "relationships")));
    kp_draft key = owner->draft;
    key.kind = "primaryKey";
    const kp_node *properties = kp_node_get(owner->node, "properties");
    for (size_t i = 0; i < kp_node_length(properties); i++) {
        element property;
        KP_TRY(enter_property(import, owner, kp_node_at(properties, i), &property));
        KP_TRY(add_property(import, &property));
        bool is_primary = false;
        KP_TRY(
            kp_node_flag(&import->reader, kp_node_get(property.node, "primaryKey"), &is_primary));
        if (is_primary) {
            key.check.filter = property.present;
            KP_TRY(add_key_field(import, &property, &key));
        }
    }
    if (key.check.field_count > 0) {
        KP_TRY(kp_import_add_primary_key(import, key));
    }
    const kp_node *rules = kp_node_get(owner->node, "quality");
    for (size_t i = 0; i < kp_node_length(rules); i++) {
        KP_TRY(add_quality_rule(import, owner, kp_node_at(rules, i)));
    }
    kp_described_column column = {0};
    KP_TRY(owner->field != NULL ? describe_column(import, owner, &column) : KP_OK);
    return kp_contract_add_relationships(import, &owner->draft, owner->node,
                                         owner->field != NULL ? &column : NULL);
}

/* What has no id answers to its name. */
static const char *id_of(const kp_node *node, const char *name) {
    return kp_text_at(node, "id") != NULL ? kp_text_at(node, "id") : name;
}

static size_t count_properties(const kp_node *owner) {
    const kp_node *properties = kp_node_get(owner, "properties");
    size_t count = kp_node_length(properties);
    for (size_t i = 0; i < kp_node_length(properties); i++) {
        count += count_properties(kp_node_at(properties, i));
    }
    return count;
}

/* `parent` is the owner's column; NULL for an object. */
static kp_status list_columns(kp_import *import, const element *owner,
                              const kp_described_column *parent) {
    kp_arena *arena = import->reader.arena;
    kp_described_table *table = owner->draft.table;
    const kp_node *properties = kp_node_get(owner->node, "properties");
    for (size_t i = 0; i < kp_node_length(properties); i++) {
        element property;
        KP_TRY(enter_property(import, owner, kp_node_at(properties, i), &property));
        kp_described_column *column = &table->columns[table->column_count++];
        *column = (kp_described_column){0};
        KP_TRY(kp_import_name(import, property.node, "a property", &column->name));
        column->id = id_of(property.node, column->name);
        if (parent != NULL) {
            column->name = kp_arena_printf(arena, "%s.%s", parent->name, column->name);
            column->id = kp_arena_printf(arena, "%s/properties/%s", parent->id, column->id);
            KP_TRY_ALLOC(column->name != NULL && column->id != NULL, import->reader.error);
        }
        KP_TRY(describe_column(import, &property, column));
        KP_TRY(list_columns(import, &property, column));
    }
    return KP_OK;
}

static kp_status describe_object(kp_import *import, const kp_node *root, const kp_node *node,
                                 element *object) {
    kp_arena *arena = import->reader.arena;
    kp_described_table *table = kp_import_new_table(import, KP_TOOL_CONTRACT);
    KP_TRY_ALLOC(table, import->reader.error);
    KP_TRY(read_names(import, node, &table->name, &table->known_as[0]));
    table->known_as[1] = table->name;
    table->other_name = table->known_as[0];
    table->id = id_of(node, table->name);
    table->scope = root;
    table->package = kp_contract_identity(import->reader.file, arena);
    table->columns = KP_NEW(arena, kp_described_column, count_properties(node));
    KP_TRY_ALLOC(table->package != NULL && table->columns != NULL, import->reader.error);
    if (kp_node_get(node, "primaryKey") != NULL || kp_node_get(node, "unique") != NULL) {
        return KP_REFUSE(&import->reader, node,
                         "an object takes no 'primaryKey' or 'unique'; set them on its properties");
    }
    *object = (element){.draft = {.check = {.rule = &kp_unique_rule, .nulls = KP_NULLS_SKIP_ANY},
                                  .table = table,
                                  .node = node},
                        .node = node};
    KP_TRY(kp_draft_add_tags(import, &object->draft, kp_node_get(node, "tags")));
    return list_columns(import, object, NULL);
}

bool kp_is_contract(const kp_node *root) {
    return kp_is_any_of(kp_text_at(root, "kind"), KP_WORDS("DataContract")) ||
           (kp_node_get(root, "apiVersion") != NULL && kp_node_get(root, "schema") != NULL) ||
           kp_node_get(root, "dataContractSpecification") != NULL;
}

kp_status kp_import_contract(kp_import *import, const kp_node *root) {
    const char *version = kp_text_at(root, "apiVersion");
    if (version == NULL || version[version[0] == 'v'] != '3') {
        return KP_REFUSE(&import->reader, root,
                         "only contracts of the Open Data Contract Standard with an 'apiVersion' "
                         "of v3 are read; convert this one");
    }
    KP_TRY(kp_import_refuse_slips(import, root, KP_WORDS("schema")));
    const kp_node *stray = kp_node_get(root, "quality");
    if (stray != NULL) {
        return KP_REFUSE(&import->reader, stray,
                         "'quality' belongs to an object or a property; move it into 'schema'");
    }
    const kp_node *schema = kp_node_get(root, "schema");
    element *objects = KP_NEW(import->reader.arena, element, kp_node_length(schema));
    KP_TRY_ALLOC(objects, import->reader.error);
    for (size_t i = 0; i < kp_node_length(schema); i++) {
        KP_TRY(describe_object(import, root, kp_node_at(schema, i), &objects[i]));
    }
    for (size_t i = 0; i < kp_node_length(schema); i++) {
        KP_TRY(add_contents(import, &objects[i]));
    }
    return KP_OK;
}

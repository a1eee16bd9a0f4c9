/* Frictionless Table Schema, versions 1 and 2. Its constraints are on logical values, so a key's
 * cells are read as their field's type, after the schema's `missingValues` have become NULL. */
#include "import/table_schema.h"

#include "import/warehouse_type.h"
#include "model/paths.h"

#define SEVERAL_SPELLINGS                                                                        \
    "a value of the field '%.200s' may have several spellings, which keyproof can't equate; to " \
    "compare them as written, "

typedef struct schema_reader {
    kp_import *import;
    const kp_node *fields;
    kp_described_table *table;
    kp_strings missing; /* the schema's `missingValues` */
    kp_nulls nulls;
    bool has_header;
} schema_reader;

/* Leaves room for one more. */
static kp_status read_missing(const kp_reader *reader, const kp_node *list, kp_strings *values) {
    *values = (kp_strings){KP_NEW(reader->arena, const char *, kp_node_length(list) + 2), 0};
    KP_TRY_ALLOC(values->items, reader->error);
    if (list == NULL) {
        values->items[values->count++] = "";
    }
    for (size_t i = 0; i < kp_node_length(list); i++) {
        const kp_node *entry = kp_node_at(list, i);
        const kp_node *labelled = kp_node_get(entry, "value");
        KP_TRY(kp_node_text(reader, labelled != NULL ? labelled : entry,
                            &values->items[values->count++]));
    }
    return KP_OK;
}

static bool is_subset(kp_strings some, kp_strings all) {
    for (size_t i = 0; i < some.count; i++) {
        if (!kp_strings_have(all, some.items[i])) {
            return false;
        }
    }
    return true;
}

/* The Spark type that reads the field's cells; "" when they have one spelling for each value; NULL
 * when nothing reads them. */
static const char *type_of(const kp_node *field) {
    const char *type = kp_text_at(field, "type");
    const char *format = kp_text_at(field, "format");
    const char *point = kp_text_at(field, "decimalChar");
    const char *group = kp_text_at(field, "groupChar");
    const bool is_default = format == NULL || strcmp(format, "default") == 0;
    const bool is_plain_number = (point == NULL || strcmp(point, ".") == 0) &&
                                 (group == NULL || group[0] == '\0') &&
                                 !kp_is_any_of(kp_text_at(field, "bareNumber"), KP_WORDS("false"));
    if (type == NULL || kp_is_any_of(type, KP_WORDS("string", "any"))) {
        return "";
    }
    if (kp_is_any_of(type, KP_WORDS("integer", "year", "number"))) {
        return !is_plain_number                         ? NULL
               : kp_is_any_of(type, KP_WORDS("number")) ? "double"
                                                        : KP_WIDEST_INTEGER;
    }
    if (strcmp(type, "boolean") == 0) {
        return kp_node_get(field, "trueValues") == NULL && kp_node_get(field, "falseValues") == NULL
                   ? "boolean"
                   : NULL;
    }
    const char *const *iso = KP_WORDS("any", "%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S",
                                      "%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M:%S%z");
    if (kp_is_any_of(type, KP_WORDS("date", "datetime")) &&
        (is_default || kp_is_any_of(format, iso))) {
        return kp_is_any_of(type, KP_WORDS("date")) ? "date" : "timestamp";
    }
    return is_default && kp_is_any_of(type, KP_WORDS("yearmonth")) ? "" : NULL;
}

/* The CSV scanner takes an empty cell for NULL, even where the schema calls it a value. Such a key
 * must then not skip its NULLs. */
static kp_status mind_empty_cells(const schema_reader *schema, kp_draft *draft) {
    if (kp_strings_have(schema->missing, "")) {
        return KP_OK;
    }
    draft->check.nulls = KP_NULLS_VALUE;
    if (draft->check.rule != &kp_not_null_rule && schema->missing.count == 0) {
        return KP_OK;
    }
    return kp_import_warn(schema->import,
                          "'missingValues' lacks \"\", but an empty CSV cell can't be told from a "
                          "missing one: both break 'required', and in a text key they equal each "
                          "other");
}

/* A list that can't be read is not the schema's. */
static kp_status has_own_missing(const schema_reader *schema, const kp_node *field, bool *has) {
    const kp_node *list = kp_node_get(field, "missingValues");
    kp_strings missing = schema->missing;
    const kp_status status =
        list != NULL ? read_missing(&schema->import->reader, list, &missing) : KP_OK;
    *has = status != KP_OK || !is_subset(missing, schema->missing) ||
           !is_subset(schema->missing, missing);
    return status == KP_ERROR_USAGE ? KP_OK : status;
}

static kp_status describe_column(const schema_reader *schema, size_t index,
                                 kp_described_column *column) {
    const kp_reader *reader = &schema->import->reader;
    const kp_node *field = kp_node_at(schema->fields, index);
    const char *name = kp_text_at(field, "name") != NULL ? kp_text_at(field, "name") : "";
    *column = (kp_described_column){
        name, .field = schema->has_header ? name : kp_arena_printf(reader->arena, "_c%zu", index)};
    KP_TRY_ALLOC(column->field, reader->error);
    bool has_own = false;
    KP_TRY(has_own_missing(schema, field, &has_own));
    const char *type = type_of(field);
    if (!has_own && type != NULL) {
        column->type = type[0] != '\0' ? type : NULL;
        column->is_exact = strcmp(type, "double") == 0 &&
                           !kp_is_any_of(kp_text_at(field, "floatNumber"), KP_WORDS("true"));
        return KP_OK;
    }
    column->needs_type = !has_own;
    column->obstacle =
        has_own ? kp_arena_printf(reader->arena,
                                  "the field '%.200s' has 'missingValues' of its own; give them to "
                                  "the whole schema",
                                  column->field)
                : kp_arena_printf(reader->arena,
                                  SEVERAL_SPELLINGS
                                  "declare it with --type FIELD=string ('types' in a container)",
                                  column->field);
    KP_TRY_ALLOC(column->obstacle, reader->error);
    return KP_OK;
}

static kp_status describe_columns(const schema_reader *schema) {
    kp_described_table *table = schema->table;
    const size_t count = kp_node_length(schema->fields);
    table->columns = KP_NEW(schema->import->reader.arena, kp_described_column, count);
    KP_TRY_ALLOC(table->columns, schema->import->reader.error);
    for (; table->column_count < count; table->column_count++) {
        KP_TRY(describe_column(schema, table->column_count, &table->columns[table->column_count]));
    }
    return KP_OK;
}

static kp_status add_field(const schema_reader *schema, size_t index, kp_draft *draft) {
    kp_import *import = schema->import;
    const kp_described_column *column = &schema->table->columns[index];
    KP_TRY(
        kp_import_name(import, kp_node_at(schema->fields, index), "a field", &(const char *){0}));
    KP_TRY(kp_draft_add_field(import, draft, column->field));
    if (column->obstacle != NULL && !column->needs_type) {
        draft->obstacle = column->obstacle;
        draft->needs_type = NULL;
        return KP_OK;
    }
    if (column->obstacle == NULL && column->type == NULL) {
        return mind_empty_cells(schema, draft);
    }
    if (draft->check.rule == &kp_not_null_rule) {
        return KP_OK;
    }
    if (column->obstacle == NULL) {
        return kp_declare_as(&import->reader, schema->table, column->field, column);
    }
    /* Declaring one field's type says nothing of a second's. */
    const bool is_first = draft->obstacle == NULL;
    draft->needs_type = is_first ? column->field : NULL;
    draft->obstacle = is_first ? column->obstacle : NULL;
    return kp_draft_obstruct(import, draft, SEVERAL_SPELLINGS "write the key as a keyproof check",
                             column->field);
}

static kp_draft draft_at(const schema_reader *schema, const kp_node *node, const char *kind) {
    return (kp_draft){.check = {.rule = &kp_unique_rule, .nulls = schema->nulls},
                      .table = schema->table,
                      .node = node,
                      .kind = kind};
}

static kp_status add_key_fields(const schema_reader *schema, const kp_node *key, kp_draft *draft) {
    const kp_reader *reader = &schema->import->reader;
    const size_t count = kp_node_length(schema->fields);
    for (size_t i = 0; i < kp_node_length(key); i++) {
        const char *name = "";
        KP_TRY(kp_node_text(reader, kp_node_at(key, i), &name));
        size_t at = 0;
        while (at < count &&
               !kp_string_equal(kp_text_at(kp_node_at(schema->fields, at), "name"), name)) {
            at++;
        }
        if (at == count) {
            return KP_REFUSE(reader, key, "'%s' names '%.200s', which 'fields' lacks; add it there",
                             draft->kind, name);
        }
        KP_TRY(add_field(schema, at, draft));
    }
    return KP_OK;
}

static kp_status add_constraints(const schema_reader *schema, size_t index) {
    kp_import *import = schema->import;
    const kp_node *field = kp_node_at(schema->fields, index);
    const kp_node *constraints = kp_node_get(field, "constraints");
    KP_TRY(kp_import_refuse_slips(import, field, KP_WORDS("constraints")));
    KP_TRY(kp_import_refuse_slips(import, constraints, KP_WORDS("unique", "required")));
    if (constraints != NULL && constraints->kind != KP_NODE_MAP &&
        kp_node_length(constraints) > 0) {
        return KP_REFUSE(&import->reader, constraints,
                         "'constraints' must be a mapping, such as {\"unique\": true}");
    }
    if (kp_node_get(field, "primaryKey") != NULL ||
        kp_node_get(constraints, "primaryKey") != NULL) {
        return KP_REFUSE(&import->reader, field,
                         "a field takes no 'primaryKey'; name the field in the schema's");
    }
    /* Some writers leave out `constraints`, and what they mean is plain. */
    const kp_node *const places[] = {constraints, field};
    for (size_t place = 0; place < KP_COUNT(places); place++) {
        const kp_node *map = places[place];
        for (size_t i = 0; map != NULL && map->kind == KP_NODE_MAP && i < map->count; i++) {
            const kp_node *entry = &map->items[i];
            kp_draft draft = draft_at(schema, entry, entry->key);
            draft.check.rule =
                strcmp(entry->key, "unique") == 0 ? &kp_unique_rule : &kp_not_null_rule;
            bool is_set = false;
            if (draft.check.rule == &kp_unique_rule || strcmp(entry->key, "required") == 0) {
                KP_TRY(kp_node_flag(&import->reader, kp_node_get(map, entry->key), &is_set));
            } else if (map == constraints) {
                KP_TRY(kp_import_skip(import, schema->table, entry->key));
            }
            if (is_set) {
                KP_TRY(add_field(schema, index, &draft));
                KP_TRY(kp_import_add(import, &draft));
            }
        }
    }
    return KP_OK;
}

/* With no `resource`, or in version 1 an empty one, it is the table itself. */
static kp_status read_reference(const schema_reader *schema, const kp_node *node, kp_draft *draft) {
    kp_import *import = schema->import;
    const kp_reader *reader = &import->reader;
    const kp_node *fields = kp_node_get(node, "fields");
    KP_TRY(kp_import_refuse_slips(import, node, KP_WORDS("resource", "fields")));
    KP_TRY(kp_import_verify_key_size(import, fields, kp_node_length(fields)));
    const char *resource = "";
    KP_TRY(kp_node_text(reader, kp_node_get(node, "resource"), &resource));
    kp_reference reference = {.name = resource[0] != '\0' ? resource : NULL};
    for (size_t i = 0; i < kp_node_length(fields); i++) {
        const char *name = "";
        KP_TRY(kp_node_text(reader, kp_node_at(fields, i), &name));
        KP_TRY(kp_import_append(import, &reference.fields, name));
    }
    if (reference.name != NULL) {
        reference.stand_in = kp_import_new_stand_in(import, KP_TOOL_FRICTIONLESS, resource);
        KP_TRY_ALLOC(reference.stand_in, reader->error);
    }
    return kp_draft_refer(import, draft, &reference);
}

static kp_status add_foreign_key(const schema_reader *schema, const kp_node *key) {
    kp_import *import = schema->import;
    const kp_node *reference = kp_node_get(key, "reference");
    if (kp_node_length(kp_node_get(key, "fields")) == 0 ||
        kp_node_get(reference, "fields") == NULL) {
        return KP_REFUSE(&import->reader, key,
                         "a foreign key needs 'fields', and a 'reference' with its own; add them");
    }
    /* Another package's tables are a recipe, and no part of the standard. */
    if (kp_text_at(reference, "package") != NULL ||
        (kp_text_at(reference, "datapackage") != NULL &&
         kp_text_at(reference, "datapackage")[0] != '\0')) {
        return kp_import_skip(import, schema->table, "foreignKeys to another package");
    }
    /* The standard is silent on NULLs. The framework seeks a key unless it is all NULL. */
    kp_draft draft = draft_at(schema, key, "foreignKeys");
    draft.check.rule = &kp_exists_in_rule;
    draft.check.nulls = KP_NULLS_SKIP_ALL;
    KP_TRY(add_key_fields(schema, kp_node_get(key, "fields"), &draft));
    KP_TRY(read_reference(schema, reference, &draft));
    return kp_import_add(import, &draft);
}

static kp_status add_keys(const schema_reader *schema, const kp_node *root) {
    kp_import *import = schema->import;
    const kp_node *primary = kp_node_get(root, "primaryKey");
    if (kp_node_length(primary) > 0) {
        kp_draft draft = draft_at(schema, primary, "primaryKey");
        KP_TRY(add_key_fields(schema, primary, &draft));
        KP_TRY(kp_import_add_primary_key(import, draft));
    }
    const kp_node *keys = kp_node_get(root, "uniqueKeys");
    for (size_t i = 0; i < kp_node_length(keys); i++) {
        kp_draft draft = draft_at(schema, kp_node_at(keys, i), "uniqueKeys");
        KP_TRY(add_key_fields(schema, draft.node, &draft));
        KP_TRY(kp_import_add(import, &draft));
    }
    const kp_node *foreign = kp_node_get(root, "foreignKeys");
    for (size_t i = 0; i < kp_node_length(foreign); i++) {
        KP_TRY(add_foreign_key(schema, kp_node_at(foreign, i)));
    }
    return KP_OK;
}

/* Unless `fieldsMatch` says otherwise, the standard matches fields to columns by their order. */
static kp_status note_order(const schema_reader *schema, const kp_node *root) {
    const char *match = kp_text_at(root, "fieldsMatch");
    if (!schema->has_header || (match != NULL && strcmp(match, "exact") != 0)) {
        return KP_OK;
    }
    kp_strings *names = &schema->table->description.fields;
    names->items =
        KP_NEW(schema->import->reader.arena, const char *, kp_node_length(schema->fields));
    KP_TRY_ALLOC(names->items, schema->import->reader.error);
    for (; names->count < kp_node_length(schema->fields); names->count++) {
        const char *name = kp_text_at(kp_node_at(schema->fields, names->count), "name");
        names->items[names->count] = name != NULL ? name : "";
    }
    return KP_OK;
}

kp_status kp_table_schema_add(kp_import *import, const kp_node *schema, const kp_node *dialect,
                              kp_described_table *table) {
    const kp_reader *reader = &import->reader;
    schema_reader state = {import, kp_node_get(schema, "fields"), table,
                           .has_header = table->dialect == NULL || !table->dialect->csv.no_header};
    KP_TRY(kp_import_refuse_slips(import, schema,
                                  KP_WORDS("fields", "primaryKey", "uniqueKeys", "foreignKeys",
                                           "uniqueNulls", "missingValues")));
    bool nulls_differ = true;
    KP_TRY(kp_node_flag(reader, kp_node_get(schema, "uniqueNulls"), &nulls_differ));
    state.nulls = nulls_differ ? KP_NULLS_SKIP_ANY : KP_NULLS_VALUE;
    KP_TRY(kp_node_flag(reader, kp_dialect_get(dialect, "skipInitialSpace"),
                        &table->description.skips_spaces));
    KP_TRY(read_missing(reader, kp_node_get(schema, "missingValues"), &state.missing));
    table->null_values = state.missing;
    const kp_node *null = kp_dialect_get(dialect, "nullSequence");
    if (null != NULL && null->text != NULL) {
        table->null_values.items[table->null_values.count++] = null->text;
    }
    if (kp_node_get(schema, "$ref") != NULL) {
        return KP_REFUSE(reader, schema,
                         "a schema's '$ref' is not followed; give the file's path as the 'schema'");
    }
    if (schema != NULL && state.fields == NULL) {
        KP_TRY(kp_import_warn(
            import,
            kp_arena_printf(reader->arena,
                            "the schema of '%s' has no 'fields', so nothing in it is checked",
                            table->name)));
    }
    KP_TRY(describe_columns(&state));
    for (size_t i = 0; i < kp_node_length(state.fields); i++) {
        KP_TRY(add_constraints(&state, i));
    }
    KP_TRY(note_order(&state, schema));
    return add_keys(&state, schema);
}

/* Our own checks have `fields` too, which the REST API returns as maps. */
bool kp_is_table_schema(const kp_node *root) {
    const kp_node *fields = kp_node_get(root, "fields");
    if (fields == NULL || fields->kind != KP_NODE_LIST || fields->count == 0) {
        return false;
    }
    for (size_t i = 0; i < root->count; i++) {
        if (kp_is_any_of(root->items[i].key,
                         KP_WORDS("rule", "rule_type", "container", "container_id"))) {
            return false;
        }
    }
    return fields->items->kind == KP_NODE_MAP;
}

/* "orders" for orders.schema.json and orders-schema.yaml. */
static kp_text stem_of(const char *path) {
    const char *name = kp_base_name(path);
    const char *dot = strrchr(name, '.');
    const kp_text stem = {name, dot != NULL && dot > name ? (size_t)(dot - name) : strlen(name)};
    for (const char *const *word = KP_WORDS("tableschema", "schema"); *word != NULL; word++) {
        const size_t size = strlen(*word);
        if (stem.size > size + 1 && strncmp(name + stem.size - size, *word, size) == 0 &&
            strchr(".-_", name[stem.size - size - 1]) != NULL) {
            return kp_without_endings((kp_text){name, stem.size - size - 1});
        }
    }
    return kp_without_endings(stem);
}

kp_status kp_import_table_schema(kp_import *import, const kp_node *root) {
    kp_described_table *table = kp_import_new_table(import, KP_TOOL_FRICTIONLESS);
    const char *name = kp_arena_text(import->reader.arena, stem_of(import->reader.file));
    KP_TRY_ALLOC(table != NULL && name != NULL, import->reader.error);
    table->name = table->known_as[0] = name;
    table->known_as[1] = table->other_name = kp_text_at(root, "name");
    table->scope = root;
    table->is_nameless = true;
    return kp_table_schema_add(import, root, NULL, table);
}

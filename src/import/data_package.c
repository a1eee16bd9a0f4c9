/* Frictionless Data Packages and Data Resources, which give each Table Schema its name and data. */
#include "import/table_schema.h"
#include "io/braces.h"
#include "model/paths.h"

#include <unistd.h>

/* A package is often a stranger's, so it may lead to nothing outside its folder: the standard
 * forbids that of paths, and we fetch no URL for it. */
static bool is_within_package(const char *path) {
    return path[0] != '\0' && path[0] != '/' && strcmp(path, "-") != 0 &&
           !kp_holds_any_of(path, KP_WORDS("../", "://", "*", "?")) && !kp_ends_with(path, "..");
}

static kp_status locate(const kp_reader *reader, const kp_node *node, const char **path) {
    const char *written = "";
    KP_TRY(kp_node_text(reader, node, &written));
    if (!is_within_package(written)) {
        return KP_REFUSE(reader, node,
                         "the %s '%.200s' is outside the package; save it in the package's folder, "
                         "and name that file here",
                         node->key, written);
    }
    *path = kp_path_beside(reader->file, written, reader->arena);
    /* A path that no file has is taken for a pattern, and {..}/ would lead out too. */
    if (*path != NULL && access(*path, F_OK) != 0) {
        written = kp_literal_pattern(written, reader->arena);
        *path = written != NULL ? kp_path_beside(reader->file, written, reader->arena) : NULL;
    }
    KP_TRY_ALLOC(*path, reader->error);
    return KP_OK;
}

/* A schema or a dialect may be the path of one; `file` is then set to that. */
static kp_status dereference(const kp_reader *reader, const kp_node **node, const char **file) {
    if (*node == NULL || (*node)->kind == KP_NODE_MAP) {
        return KP_OK;
    }
    kp_reader other = *reader;
    KP_TRY(locate(reader, *node, &other.file));
    kp_node documents = {0};
    KP_TRY(kp_parse_file(&other, &documents));
    if (documents.count != 1 || documents.items->kind != KP_NODE_MAP) {
        return KP_REFUSE(reader, *node, "%s holds no %s; name a file with one mapping", other.file,
                         (*node)->key);
    }
    *node = documents.items;
    *file = other.file;
    return KP_OK;
}

static kp_status read_container(const kp_reader *reader, const kp_node *resource,
                                const kp_node *dialect, kp_node paths, kp_described_table *table) {
    kp_node options[3] = {paths};
    kp_node map = {.kind = KP_NODE_MAP, .key = table->name, .items = options, .count = 1};
    const char *format = kp_text_at(resource, "format");
    const kp_node *name = kp_dialect_get(dialect, "table");
    const bool needs_format =
        kp_format_by_name(paths.items->text) == NULL && kp_format_called(format) != NULL;
    kp_add_option(&map, "format", needs_format ? format : NULL);
    kp_add_option(&map, "table", name != NULL ? name->text : NULL);
    return kp_import_container(reader, resource, &map, &table->own);
}

/* Data that is inline or elsewhere is left for the user to name. */
static kp_status find_own_data(const kp_reader *reader, const kp_node *resource,
                               const kp_node *dialect, kp_described_table *table) {
    const kp_node *written = kp_node_get(resource, "path");
    const size_t count = kp_node_length(written);
    const kp_node paths = {.kind = KP_NODE_LIST,
                           .key = "path",
                           .items = KP_NEW(reader->arena, kp_node, count),
                           .count = count};
    KP_TRY_ALLOC(paths.items, reader->error);
    for (size_t i = 0; i < count; i++) {
        const char *path = "";
        KP_TRY(kp_node_text(reader, kp_node_at(written, i), &path));
        if (count == 1) {
            table->known_as[1] = kp_arena_text(reader->arena, kp_path_table_name(path));
            KP_TRY_ALLOC(table->known_as[1], reader->error);
        }
        if (!is_within_package(path)) {
            return KP_OK;
        }
        paths.items[i] = *kp_node_at(written, i);
        KP_TRY(locate(reader, &paths.items[i], &paths.items[i].text));
    }
    return count > 0 ? read_container(reader, resource, dialect, paths, table) : KP_OK;
}

static kp_status describe_resource(kp_import *import, const kp_node *resource,
                                   kp_described_table *table) {
    const kp_reader reader = import->reader;
    const kp_node *schema = kp_node_get(resource, "schema");
    const kp_node *dialect = kp_node_get(resource, "dialect");
    KP_TRY(kp_import_name(import, resource, "a resource", &table->name));
    table->known_as[0] = table->name;
    const char *dialect_file = NULL;
    KP_TRY(dereference(&reader, &dialect, &dialect_file));
    const kp_node *in_database = kp_dialect_get(dialect, "table");
    KP_TRY(kp_node_name(&reader, in_database, &table->known_as[0]));
    table->known_as[2] = table->name;
    KP_TRY(find_own_data(&reader, resource, dialect, table));
    if (table->own == NULL) {
        table->unreadable = kp_arena_printf(
            reader.arena,
            "%s:%zu: can't check the keys of '%s': it has no file within the package; give its "
            "data as DATA or as a container of that name, or give --skip-missing-tables",
            reader.file, resource->line, table->name);
        KP_TRY_ALLOC(table->unreadable, reader.error);
    }
    KP_TRY(dereference(&reader, &schema, &import->reader.file));
    KP_TRY_ALLOC(KP_PUSH(import->suite->files, import->reader.file) &&
                     (dialect_file == NULL || KP_PUSH(import->suite->files, dialect_file)),
                 reader.error);
    KP_TRY(kp_dialect_read(&reader, resource, dialect, schema, table));
    const kp_status status = kp_table_schema_add(import, schema, dialect, table);
    import->reader = reader;
    return status;
}

/* One with no schema may be any kind of file, so it is left alone until a key refers to it. */
static kp_status add_resource(kp_import *import, const kp_node *resources, const kp_node *resource,
                              kp_described_table **table) {
    const kp_node *schema = kp_node_get(resource, "schema");
    KP_TRY(kp_import_refuse_slips(import, resource, KP_WORDS("schema", "primaryKey")));
    if (resource->kind != KP_NODE_MAP || kp_node_get(resource, "primaryKey") != NULL ||
        kp_node_get(resource, "uniqueKeys") != NULL ||
        kp_node_get(resource, "foreignKeys") != NULL ||
        (schema == NULL && kp_is_table_schema(resource))) {
        return KP_REFUSE(
            &import->reader, resource,
            "a resource must be a mapping, with its fields and keys inside its 'schema'");
    }
    *table = kp_import_new_table(import, KP_TOOL_FRICTIONLESS);
    KP_TRY_ALLOC(*table, import->reader.error);
    (*table)->name = (*table)->known_as[0] = kp_text_at(resource, "name");
    (*table)->scope = resources;
    return schema != NULL ? describe_resource(import, resource, *table) : KP_OK;
}

static bool is_referred_to(const kp_suite *suite, size_t first_entry,
                           const kp_described_table *table) {
    for (size_t i = first_entry; i < suite->entries.count; i++) {
        const kp_reference *reference = suite->entries.items[i].origin.reference;
        if (reference != NULL && reference->name != NULL && kp_reference_names(reference, table)) {
            return true;
        }
    }
    return false;
}

bool kp_is_data_package(const kp_node *root) {
    return kp_node_get(root, "resources") != NULL ||
           (kp_node_get(root, "schema") != NULL &&
            (kp_node_get(root, "path") != NULL || kp_node_get(root, "data") != NULL));
}

kp_status kp_import_data_package(kp_import *import, const kp_node *root) {
    const kp_node *resources = kp_node_get(root, "resources");
    resources = resources != NULL ? resources : root;
    const size_t count = kp_node_length(resources);
    const size_t first_entry = import->suite->entries.count;
    kp_described_table **tables = KP_NEW(import->reader.arena, kp_described_table *, count);
    KP_TRY_ALLOC(tables, import->reader.error);
    for (size_t i = 0; i < count; i++) {
        KP_TRY(add_resource(import, resources, kp_node_at(resources, i), &tables[i]));
    }
    for (size_t i = 0; i < count; i++) {
        if (kp_node_get(kp_node_at(resources, i), "schema") == NULL &&
            is_referred_to(import->suite, first_entry, tables[i])) {
            KP_TRY(describe_resource(import, kp_node_at(resources, i), tables[i]));
        }
    }
    return KP_OK;
}

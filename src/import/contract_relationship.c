/* A contract's foreign keys. Each end is `object.property` by names, or
 * `schema/object/properties/property` by ids, and may follow `file#`. */
#include "import/contract.h"
#include "model/paths.h"

typedef struct end {
    kp_naming naming;
    const char *contract; /* NULL for this one */
    const char *object;   /* NULL when only a property is given */
    const char *property;
} end;

const char *kp_contract_identity(const char *path, kp_arena *arena) {
    char real[PATH_MAX];
    return kp_arena_string(arena, realpath(path, real) != NULL ? real : kp_base_name(path));
}

/* Nothing is fetched, so of a URL only the file's name counts. NULL when out of memory. */
static const char *contract_at(const kp_reader *reader, kp_text written) {
    char *path = kp_arena_text(reader->arena, written);
    if (path == NULL) {
        return NULL;
    }
    path += strncmp(path, "file://", strlen("file://")) == 0 ? strlen("file://") : 0;
    if (strstr(path, "://") != NULL) {
        path[strcspn(path, "?")] = '\0';
        return strchr(strstr(path, "://") + strlen("://"), '/') != NULL ? kp_base_name(path)
                                                                        : "a URL";
    }
    const char *beside = kp_path_beside(reader->file, path, reader->arena);
    return beside != NULL ? kp_contract_identity(beside, reader->arena) : NULL;
}

static bool is_beside(const kp_described_table *table, const kp_described_table *own) {
    return table->scope == own->scope && !table->is_stand_in;
}

/* An object's name may have dots too. */
static const char *dot_after_object(const kp_suite *suite, const kp_described_table *own,
                                    const char *path) {
    const char *dot = strchr(path, '.');
    for (size_t i = 0; dot != NULL && i < suite->tables.count; i++) {
        const kp_described_table *table = suite->tables.items[i];
        const size_t size = is_beside(table, own) ? strlen(table->name) : 0;
        if (size > (size_t)(dot - path) && strncmp(path, table->name, size) == 0 &&
            path[size] == '.') {
            dot = path + size;
        }
    }
    return dot;
}

static kp_status read_end(kp_import *import, const kp_described_table *own, const kp_node *node,
                          end *read) {
    const kp_reader *reader = &import->reader;
    const char *path = "";
    KP_TRY(kp_node_text(reader, node, &path));
    *read = (end){KP_BY_NAME};
    const char *anchor = strchr(path, '#');
    if (anchor != NULL && anchor > path) {
        read->contract = contract_at(reader, (kp_text){path, (size_t)(anchor - path)});
        KP_TRY_ALLOC(read->contract, reader->error);
    }
    path = anchor != NULL ? anchor + 1 : path;
    path += *path == '/';
    const char *mark = strstr(path, "/properties/");
    if (strncmp(path, "schema/", strlen("schema/")) == 0 && mark != NULL &&
        mark >= path + strlen("schema/")) {
        read->naming = KP_BY_ID;
        read->property = mark + strlen("/properties/");
        path += strlen("schema/");
    } else {
        mark = dot_after_object(import->suite, own, path);
        read->property = mark != NULL ? mark + 1 : path;
    }
    read->object =
        mark != NULL ? kp_arena_text(reader->arena, (kp_text){path, (size_t)(mark - path)}) : NULL;
    KP_TRY_ALLOC(mark == NULL || read->object != NULL, reader->error);
    return KP_OK;
}

/* As a reference, whose `name` is NULL when no end has an object. */
static kp_status read_ends(kp_import *import, const kp_node *list, kp_reference *ends,
                           kp_draft *draft) {
    KP_TRY(kp_import_verify_key_size(import, list, kp_node_length(list)));
    for (size_t i = 0; i < kp_node_length(list); i++) {
        end next;
        KP_TRY(read_end(import, draft->table, kp_node_at(list, i), &next));
        if (i > 0 && (next.naming != ends->naming || !kp_string_equal(next.object, ends->name) ||
                      !kp_string_equal(next.contract, ends->package))) {
            KP_TRY(kp_draft_obstruct(import, draft,
                                     "its '%s' names several objects, or one in both notations; "
                                     "give each object a relationship of its own",
                                     kp_node_at(list, i)->key));
        }
        ends->naming = next.naming;
        ends->name = next.object;
        ends->package = next.contract;
        KP_TRY(kp_import_append(import, &ends->fields, next.property));
    }
    return KP_OK;
}

/* NULL unless it is one of this contract's. */
static kp_described_table *object_of(const kp_suite *suite, const kp_reference *ends,
                                     kp_described_table *own) {
    if (ends->package != NULL && !kp_string_equal(ends->package, own->package)) {
        return NULL;
    }
    if (ends->name == NULL || kp_reference_names(ends, own)) {
        return own;
    }
    for (size_t i = 0; i < suite->tables.count; i++) {
        if (is_beside(suite->tables.items[i], own) &&
            kp_reference_names(ends, suite->tables.items[i])) {
            return suite->tables.items[i];
        }
    }
    return NULL;
}

static kp_status add_field(kp_import *import, const kp_described_column *column, kp_draft *draft) {
    KP_TRY(kp_declare_as(&import->reader, draft->table, column->field, column));
    return kp_draft_add_field(import, draft, column->field);
}

/* The check is of the object that `from` names, wherever it is declared. */
static kp_status read_from(kp_import *import, const kp_node *list, kp_draft *draft) {
    kp_reference from = {0};
    KP_TRY(read_ends(import, list, &from, draft));
    kp_described_table *table = object_of(import->suite, &from, draft->table);
    if (from.fields.count == 0 || table == NULL) {
        return kp_draft_obstruct(import, draft,
                                 "its 'from' names no object of this contract; write it as "
                                 "object.property");
    }
    draft->table = table;
    for (size_t i = 0; i < from.fields.count; i++) {
        const char *name = from.fields.items[i];
        const kp_described_column *column = kp_referred_column(&from, table, name);
        if (column == NULL && from.naming == KP_BY_ID) {
            return kp_draft_obstruct(import, draft, KP_NO_SUCH_ID, table->name, name);
        }
        KP_TRY(add_field(import, column != NULL ? column : &(kp_described_column){.field = name},
                         draft));
    }
    return KP_OK;
}

static kp_status read_to(kp_import *import, const kp_node *list, kp_draft *draft) {
    kp_reference to = {0};
    KP_TRY(read_ends(import, list, &to, draft));
    if (to.name == NULL) {
        return kp_draft_obstruct(
            import, draft, "its 'to' names no object's property; write it as object.property");
    }
    if (to.naming == KP_BY_NAME) {
        to.stand_in = kp_import_new_stand_in(import, KP_TOOL_CONTRACT, to.name);
        KP_TRY_ALLOC(to.stand_in, import->reader.error);
    }
    return kp_draft_refer(import, draft, &to);
}

static kp_status add_relationship(kp_import *import, const kp_node *node,
                                  const kp_described_column *column, kp_draft draft) {
    if (node->kind != KP_NODE_MAP) {
        return KP_REFUSE(&import->reader, node,
                         "a relationship must be a mapping, such as {to: users.id}");
    }
    const char *type = kp_text_at(node, "type");
    const bool is_key = type == NULL || kp_is_any_of(type, KP_WORDS("foreignKey", "foreign_key"));
    draft.node = node;
    draft.kind =
        is_key ? "relationships" : kp_arena_printf(import->reader.arena, "%s relationship", type);
    if (!is_key) {
        return kp_import_skip(import, draft.table, draft.kind);
    }
    draft.check.rule = &kp_exists_in_rule;
    draft.check.name = kp_text_at(node, "id");
    if (draft.is_of_members) {
        return kp_import_add(import, &draft);
    }
    const kp_node *from = kp_node_get(node, "from");
    KP_TRY(from != NULL || column == NULL ? read_from(import, from, &draft)
                                          : add_field(import, column, &draft));
    KP_TRY(read_to(import, kp_node_get(node, "to"), &draft));
    return kp_import_add(import, &draft);
}

kp_status kp_contract_add_relationships(kp_import *import, const kp_draft *start,
                                        const kp_node *owner, const kp_described_column *column) {
    const kp_node *list = kp_node_get(owner, "relationships");
    for (size_t i = 0; i < kp_node_length(list); i++) {
        KP_TRY(add_relationship(import, kp_node_at(list, i), column, *start));
    }
    return KP_OK;
}

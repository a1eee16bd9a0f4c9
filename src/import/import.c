#include "import/import.h"

#include <stdarg.h>
#include <strings.h>

const char *kp_text_at(const kp_node *map, const char *key) {
    const kp_node *node = kp_node_get(map, key);
    return node != NULL ? node->text : NULL;
}

bool kp_is_any_of(const char *text, const char *const *words) {
    while (text != NULL && *words != NULL && strcasecmp(text, *words) != 0) {
        words++;
    }
    return text != NULL && *words != NULL;
}

bool kp_holds_any_of(const char *text, const char *const *words) {
    while (text != NULL && *words != NULL && strcasestr(text, *words) == NULL) {
        words++;
    }
    return text != NULL && *words != NULL;
}

kp_status kp_import_name(kp_import *import, const kp_node *map, const char *what,
                         const char **name) {
    const kp_node *node = kp_node_get(map, "name");
    if (node == NULL) {
        return KP_REFUSE(&import->reader, map,
                         "%s needs a 'name'; add one, or mend the indentation", what);
    }
    return kp_node_name(&import->reader, node, name);
}

kp_status kp_import_refuse_slips(kp_import *import, const kp_node *map, const char *const *keys) {
    size_t count = 0;
    while (keys[count] != NULL) {
        count++;
    }
    for (size_t i = 0; map != NULL && map->kind == KP_NODE_MAP && i < map->count; i++) {
        const kp_node *entry = &map->items[i];
        const char *nearest = kp_nearest_name(entry->key, keys, count);
        /* Some real keys are as near as a slip. */
        const bool is_real =
            kp_is_any_of(entry->key, KP_WORDS("$schema", "scheme", "method", "labels", "enabled"));
        if (nearest != NULL && !is_real && strcmp(nearest, entry->key) != 0) {
            return kp_refuse_unknown(&import->reader, entry->line, "key", entry->key, keys, count);
        }
    }
    return KP_OK;
}

static kp_status append(kp_import *import, const char *const **items, size_t *count,
                        const char *item) {
    const char **longer = KP_COPY(import->reader.arena, *items, *count, 1);
    KP_TRY_ALLOC(longer, import->reader.error);
    longer[(*count)++] = item;
    *items = longer;
    return KP_OK;
}

/* Each addition copies the list, since copies of a draft share it. */
enum { LONGEST_LIST = 1000 };

kp_status kp_import_append(kp_import *import, kp_strings *list, const char *item) {
    return append(import, (const char *const **)&list->items, &list->count, item);
}

kp_status kp_import_verify_key_size(kp_import *import, const kp_node *place, size_t count) {
    return count > LONGEST_LIST ? KP_REFUSE(&import->reader, place,
                                            "a key may have %d fields; shorten it", LONGEST_LIST)
                                : KP_OK;
}

kp_status kp_draft_add_field(kp_import *import, kp_draft *draft, const char *field) {
    KP_TRY(kp_import_verify_key_size(import, draft->node, draft->check.field_count + 1));
    return append(import, &draft->check.fields, &draft->check.field_count, field);
}

/* So that one reading of the table serves both sides, as a stream needs. */
static kp_status declare_own_target(kp_import *import, kp_described_table *table,
                                    const kp_reference *reference) {
    for (size_t i = 0; i < reference->fields.count; i++) {
        const kp_described_column *column =
            kp_referred_column(reference, table, reference->fields.items[i]);
        KP_TRY(column != NULL ? kp_declare_column(&import->reader, table, column->name) : KP_OK);
    }
    return KP_OK;
}

kp_status kp_draft_refer(kp_import *import, kp_draft *draft, const kp_reference *reference) {
    draft->reference = KP_COPY(import->reader.arena, reference, 1, 0);
    KP_TRY_ALLOC(draft->reference, import->reader.error);
    if (reference->name == NULL ||
        (reference->package == NULL && kp_reference_names(reference, draft->table))) {
        KP_TRY(declare_own_target(import, draft->table, reference));
    }
    const size_t count = draft->check.field_count;
    if (count == 0 || count == reference->fields.count) {
        return KP_OK;
    }
    draft->obstacle = draft->needs_type != NULL ? NULL : draft->obstacle;
    draft->needs_type = NULL;
    return kp_draft_obstruct(import, draft,
                             "it has %zu %s but refers to %zu; name as many on each side", count,
                             count == 1 ? "column" : "columns", reference->fields.count);
}

kp_status kp_draft_add_tags(kp_import *import, kp_draft *draft, const kp_node *tags) {
    if (draft->check.tag_count + kp_node_length(tags) > LONGEST_LIST) {
        return KP_REFUSE(&import->reader, tags, "a check may have %d tags; remove some",
                         LONGEST_LIST);
    }
    for (size_t i = 0; i < kp_node_length(tags); i++) {
        const char *tag = kp_node_at(tags, i)->text;
        if (tag != NULL) {
            KP_TRY(append(import, &draft->check.tags, &draft->check.tag_count, tag));
        }
    }
    return KP_OK;
}

kp_status kp_draft_obstruct(kp_import *import, kp_draft *draft, const char *format, ...) {
    if (draft->obstacle != NULL) {
        return KP_OK;
    }
    va_list arguments;
    va_start(arguments, format);
    draft->obstacle = kp_arena_vprintf(import->reader.arena, format, arguments);
    va_end(arguments);
    KP_TRY_ALLOC(draft->obstacle, import->reader.error);
    return KP_OK;
}

kp_described_table *kp_import_new_table(kp_import *import, kp_tool tool) {
    kp_described_table *table = KP_NEW(import->reader.arena, kp_described_table, 1);
    if (table == NULL || !KP_PUSH(import->suite->tables, table)) {
        return NULL;
    }
    *table = (kp_described_table){.number = import->suite->tables.count - 1, .tool = tool};
    return table;
}

kp_described_table *kp_import_new_stand_in(kp_import *import, kp_tool tool, const char *name) {
    kp_described_table *table = kp_import_new_table(import, tool);
    if (table != NULL) {
        table->name = table->known_as[0] = name;
        table->is_stand_in = true;
    }
    return table;
}

void kp_add_option(kp_node *map, const char *key, const char *text) {
    if (text != NULL) {
        map->items[map->count++] = (kp_node){.kind = KP_NODE_SCALAR, .key = key, .text = text};
    }
}

kp_status kp_import_container(const kp_reader *reader, const kp_node *place, const kp_node *map,
                              const kp_container **container) {
    kp_container *made = KP_NEW(reader->arena, kp_container, 1);
    KP_TRY_ALLOC(made, reader->error);
    *container = made;
    /* With no file, ${NAME} stays text. */
    const kp_status status =
        kp_container_read(&(kp_reader){NULL, reader->arena, reader->error}, map, made);
    if (status != KP_OK) {
        kp_error_prefix(reader->error, "%s:%zu: ", reader->file, place->line);
    }
    return status;
}

kp_status kp_import_skip(kp_import *import, const kp_described_table *table, const char *kind) {
    KP_TRY_ALLOC(kind, import->reader.error);
    const bool is_disabled = strncmp(kind, "disabled ", strlen("disabled ")) == 0;
    const kp_skipped skipped = {table != NULL ? table->name : NULL, kind,
                                is_disabled ? "it is disabled" : "keyproof has no such rule"};
    KP_TRY_ALLOC(KP_PUSH(import->suite->skipped, skipped), import->reader.error);
    for (size_t i = 0; i < import->unrun.count; i++) {
        if (strcmp(import->unrun.items[i].kind, kind) == 0) {
            import->unrun.items[i].count++;
            return KP_OK;
        }
    }
    KP_TRY_ALLOC(KP_PUSH(import->unrun, (kp_unrun){kind, 1}), import->reader.error);
    return KP_OK;
}

kp_status kp_import_warn(kp_import *import, const char *warning) {
    KP_TRY_ALLOC(warning != NULL &&
                     kp_notes_add(&import->suite->warnings, "%s: %s", import->reader.file, warning),
                 import->reader.error);
    return KP_OK;
}

kp_status kp_import_end(kp_import *import, const char *path) {
    kp_buffer kinds = {0};
    size_t total = 0;
    for (size_t i = 0; i < import->unrun.count; i++) {
        const kp_unrun *unrun = &import->unrun.items[i];
        kp_buffer_printf(&kinds, "%s%s (%zu)", i > 0 ? ", " : "", unrun->kind, unrun->count);
        total += unrun->count;
    }
    const char *listed = kp_arena_take(import->reader.arena, &kinds);
    KP_TRY_ALLOC(
        listed != NULL &&
            (total == 0 || kp_notes_add(&import->suite->warnings, "%s: %zu %s not run: %s", path,
                                        total, total == 1 ? "test is" : "tests are", listed)),
        import->reader.error);
    return KP_OK;
}

static kp_status name_check(kp_import *import, const kp_draft *draft, kp_definition *definition) {
    kp_check *check = &definition->check;
    definition->has_default_name = check->name == NULL;
    check->name = check->name != NULL ? check->name : kp_default_name(check, import->reader.arena);
    KP_TRY_ALLOC(check->name, import->reader.error);
    if (draft->limit != NULL) {
        /* Else a report would show a pass with duplicates, and no reason for it. */
        KP_TRY(append(import, &check->tags, &check->tag_count, check->name));
        check->name = kp_arena_printf(import->reader.arena, "%s (%s)", check->name, draft->limit);
        KP_TRY_ALLOC(check->name, import->reader.error);
    }
    return append(import, &check->tags, &check->tag_count, draft->table->name);
}

static bool are_same(const char *const *a, size_t a_count, const char *const *b, size_t b_count) {
    for (size_t i = 0; a_count == b_count && i < a_count; i++) {
        if (strcmp(a[i], b[i]) != 0) {
            return false;
        }
    }
    return a_count == b_count;
}

/* A key is often declared twice, as primary and as unique. The name tells the threshold. */
static bool is_repeat(const kp_suite *suite, const kp_suite_entry *entry) {
    const kp_check *a = &entry->definition.check;
    for (size_t i = suite->entries.count; i > 0; i--) {
        const kp_suite_entry *earlier = &suite->entries.items[i - 1];
        const kp_check *b = &earlier->definition.check;
        if (earlier->origin.table != entry->origin.table) {
            break;
        }
        if (earlier->origin.obstacle == NULL && entry->origin.obstacle == NULL &&
            strcmp(a->name, b->name) == 0 && a->rule == b->rule && a->nulls == b->nulls &&
            a->only_warns == b->only_warns && a->by_element == b->by_element &&
            a->allows_groups == b->allows_groups && kp_string_equal(a->filter, b->filter) &&
            kp_references_agree(entry->origin.reference, earlier->origin.reference) &&
            are_same(a->fields, a->field_count, b->fields, b->field_count) &&
            are_same(a->tags, a->tag_count, b->tags, b->tag_count)) {
            return true;
        }
    }
    return false;
}

kp_status kp_import_add(kp_import *import, const kp_draft *draft) {
    const kp_reader *reader = &import->reader;
    if (draft->is_of_members && draft->check.rule != &kp_unique_rule) {
        return kp_import_skip(
            import, draft->table,
            kp_arena_printf(reader->arena, "%s in an array or a map", draft->kind));
    }
    if (draft->obstacle == NULL && draft->check.field_count == 0) {
        return KP_REFUSE(reader, draft->node, "'%.200s' names no column; add the key's columns",
                         draft->kind);
    }
    kp_suite_entry entry = {
        .definition = {.check = draft->check, .container_name = draft->table->name},
        .origin = {.table = draft->table,
                   .kind = draft->kind,
                   .needs_type = draft->needs_type,
                   .reference = draft->reference},
        .file = reader->file,
        .line = draft->node->line};
    kp_check *check = &entry.definition.check;
    check->coverage = check->coverage.denominator > 0 ? check->coverage : (kp_coverage){1, 1};
    check->nulls = check->rule->takes & KP_TAKES_NULLS ? check->nulls : KP_NULLS_VALUE;
    check->names_only = !draft->is_computed;
    KP_TRY(name_check(import, draft, &entry.definition));
    entry.origin.obstacle = draft->obstacle;
    KP_TRY_ALLOC(is_repeat(import->suite, &entry) || KP_PUSH(import->suite->entries, entry),
                 reader->error);
    return KP_OK;
}

kp_status kp_import_add_primary_key(kp_import *import, kp_draft draft) {
    draft.check.rule = &kp_unique_rule;
    KP_TRY(kp_import_add(import, &draft));
    draft.check.rule = &kp_not_null_rule;
    draft.obstacle = draft.needs_type != NULL ? NULL : draft.obstacle;
    draft.needs_type = NULL;
    return draft.obstacle == NULL ? kp_import_add(import, &draft) : KP_OK;
}

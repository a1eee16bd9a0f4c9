#include "model/document.h"

#include "io/file_text.h"
#include "model/decimal.h"

#include <stdarg.h>
#include <strings.h>

kp_status kp_parse_file(const kp_reader *reader, kp_node *documents) {
    kp_text text;
    KP_TRY(
        kp_file_text(reader->file, KP_LARGEST_DEFINITION_MB, reader->arena, &text, reader->error));
    if (!kp_ends_with(reader->file, ".json")) {
        return kp_parse_yaml(reader, text, documents);
    }
    *documents =
        (kp_node){.kind = KP_NODE_LIST, .items = KP_NEW(reader->arena, kp_node, 1), .count = 1};
    KP_TRY_ALLOC(documents->items, reader->error);
    return kp_parse_json(reader, text, documents->items);
}

void kp_reader_error(const kp_reader *reader, size_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reader->error->message, sizeof reader->error->message, format, arguments);
    va_end(arguments);
    reader->error->status = KP_ERROR_USAGE;
    if (reader->file != NULL) {
        kp_error_prefix(reader->error, "%s:%zu: ", reader->file, line);
    }
}

kp_status kp_refuse_unknown(const kp_reader *reader, size_t line, const char *what,
                            const char *typed, const char *const *names, size_t count) {
    const char *nearest = kp_nearest_name(typed, names, count);
    if (nearest != NULL) {
        kp_reader_error(reader, line, "unknown %s '%.200s'; did you mean '%s'?", what, typed,
                        nearest);
        return KP_ERROR_USAGE;
    }
    kp_buffer choices = {0};
    kp_buffer_join(&choices, names, count);
    const char *listed = kp_arena_take(reader->arena, &choices);
    KP_TRY_ALLOC(listed, reader->error);
    kp_reader_error(reader, line, "unknown %s '%.200s'; %s%s", what, typed,
                    count > 0 ? "use one of: " : "remove it", listed);
    return KP_ERROR_USAGE;
}

const kp_node *kp_node_entry(const kp_node *map, const char *key) {
    for (size_t i = 0; map != NULL && map->kind == KP_NODE_MAP && i < map->count; i++) {
        if (strcmp(map->items[i].key, key) == 0) {
            return &map->items[i];
        }
    }
    return NULL;
}

const kp_node *kp_node_get(const kp_node *map, const char *key) {
    const kp_node *entry = kp_node_entry(map, key);
    return entry != NULL && entry->kind != KP_NODE_NULL ? entry : NULL;
}

kp_status kp_node_expect_keys(const kp_reader *reader, const kp_node *node, const char *what,
                              const char *const *keys, size_t count) {
    if (node == NULL) {
        return KP_OK;
    }
    if (node->kind != KP_NODE_MAP) {
        return KP_REFUSE(reader, node, "%s must be a mapping of keys to values", what);
    }
    for (size_t i = 0; i < node->count; i++) {
        const kp_node *entry = &node->items[i];
        size_t known = 0;
        while (known < count && strcmp(keys[known], entry->key) != 0) {
            known++;
        }
        if (known == count) {
            return kp_refuse_unknown(reader, entry->line, "key", entry->key, keys, count);
        }
    }
    return KP_OK;
}

kp_status kp_node_text(const kp_reader *reader, const kp_node *node, const char **text) {
    if (node == NULL) {
        return KP_OK;
    }
    if (node->text == NULL) {
        const char *found = node->kind == KP_NODE_LIST  ? "a list"
                            : node->kind == KP_NODE_MAP ? "a mapping"
                                                        : "null";
        return KP_REFUSE(reader, node,
                         "'%s' has %s where a single value belongs; put text in quotes", node->key,
                         found);
    }
    *text = node->text;
    return KP_OK;
}

kp_status kp_node_name(const kp_reader *reader, const kp_node *node, const char **name) {
    if (node == NULL) {
        return KP_OK;
    }
    const kp_node *inner = kp_node_get(node, "name");
    const char *text = "";
    KP_TRY(kp_node_text(reader, inner != NULL ? inner : node, &text));
    if (text[0] == '\0') {
        return KP_REFUSE(reader, node, "'%s' has an empty name; fill it in or remove it",
                         node->key);
    }
    *name = text;
    return KP_OK;
}

static size_t index_of(const char *text, const char *const *names, size_t count) {
    size_t index = 0;
    while (index < count && strcasecmp(names[index], text) != 0) {
        index++;
    }
    return index;
}

kp_status kp_node_flag(const kp_reader *reader, const kp_node *node, bool *flag) {
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on"};
    if (node == NULL) {
        return KP_OK;
    }
    const char *text = "";
    KP_TRY(kp_node_text(reader, node, &text));
    const size_t index = index_of(text, spellings, KP_COUNT(spellings));
    if (index == KP_COUNT(spellings)) {
        return KP_REFUSE(reader, node, "'%s' must be true or false, not '%.200s'", node->key, text);
    }
    *flag = index % 2 == 1;
    return KP_OK;
}

kp_status kp_node_count(const kp_reader *reader, const kp_node *node, uint64_t *count) {
    if (node == NULL) {
        return KP_OK;
    }
    const char *text = "";
    KP_TRY(kp_node_text(reader, node, &text));
    uint64_t denominator = 0;
    if (!kp_decimal_parse(text, count, &denominator) || denominator != 1) {
        return KP_REFUSE(reader, node, "'%s' must be a whole number, 0 or more, not '%.200s'",
                         node->key, text);
    }
    return KP_OK;
}

kp_status kp_node_choice(const kp_reader *reader, const kp_node *node, const char *const *names,
                         size_t count, size_t *index) {
    if (node == NULL) {
        return KP_OK;
    }
    const char *text = "";
    KP_TRY(kp_node_text(reader, node, &text));
    const size_t found = index_of(text, names, count);
    if (found == count) {
        return kp_refuse_unknown(reader, node->line, node->key, text, names, count);
    }
    *index = found;
    return KP_OK;
}

size_t kp_node_length(const kp_node *node) {
    if (node == NULL) {
        return 0;
    }
    return node->kind == KP_NODE_LIST ? node->count : 1;
}

const kp_node *kp_node_at(const kp_node *node, size_t index) {
    return node->kind == KP_NODE_LIST ? &node->items[index] : node;
}

/* Jansson parses, but keeps neither lines nor the digits of a number. Its values come in the
 * order of the text, so a cursor that steps from token to token beside them recovers both. */
#include "base/json_in.h"
#include "model/document.h"

#include <jansson.h>

typedef struct cursor {
    const kp_reader *reader;
    kp_text rest;
    size_t line;
} cursor;

/* The next string, number, literal or opening bracket of text that is known to be valid. */
static kp_text next_token(cursor *text) {
    const char *at = text->rest.data;
    kp_text token;
    do {
        token = kp_json_take_token(&text->rest);
    } while (kp_json_closes(token.data[0]));
    for (; at < token.data; at++) {
        text->line += *at == '\n';
    }
    return token;
}

static kp_status convert(cursor *text, json_t *value, size_t depth, kp_node *node) {
    const kp_reader *reader = text->reader;
    const kp_text token = next_token(text);
    node->line = node->line > 0 ? node->line : text->line;
    if (json_is_null(value)) {
        return KP_OK;
    }
    if (!json_is_array(value) && !json_is_object(value)) {
        node->kind = KP_NODE_SCALAR;
        node->text = kp_arena_text(
            reader->arena, json_is_string(value) ? kp_text_of(json_string_value(value)) : token);
        return node->text != NULL ? KP_OK : KP_FAIL_MEMORY(reader->error);
    }
    if (depth == KP_DEEPEST_NESTING) {
        return KP_REFUSE(reader, node, "nested more than %d deep, which no check needs",
                         KP_DEEPEST_NESTING);
    }
    node->kind = json_is_array(value) ? KP_NODE_LIST : KP_NODE_MAP;
    node->count = json_is_array(value) ? json_array_size(value) : json_object_size(value);
    node->items = KP_NEW(reader->arena, kp_node, node->count);
    KP_TRY_ALLOC(node->items, reader->error);
    void *entry = json_object_iter(value);
    for (size_t i = 0; i < node->count; i++) {
        kp_node *item = &node->items[i];
        json_t *inner = json_array_get(value, i);
        item->key = node->key;
        if (node->kind == KP_NODE_MAP) {
            (void)next_token(text);
            item->line = text->line;
            item->key = kp_arena_string(reader->arena, json_object_iter_key(entry));
            KP_TRY_ALLOC(item->key, reader->error);
            inner = json_object_iter_value(entry);
            entry = json_object_iter_next(value, entry);
        }
        KP_TRY(convert(text, inner, depth + 1, item));
    }
    return KP_OK;
}

kp_status kp_parse_json(const kp_reader *reader, kp_text text, kp_node *root) {
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    if (text.size >= 3 && memcmp(text.data, byte_order_mark, 3) == 0) {
        text = (kp_text){text.data + 3, text.size - 3};
    }
    json_error_t problem;
    json_t *value = json_loadb(text.data, text.size,
                               JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &problem);
    if (value == NULL) {
        kp_reader_error(reader, problem.line > 0 ? (size_t)problem.line : 1,
                        "not valid JSON at column %d: %s", problem.column, problem.text);
        return KP_ERROR_USAGE;
    }
    cursor start = {reader, text, 1};
    *root = (kp_node){0};
    const kp_status status = convert(&start, value, 0, root);
    json_decref(value);
    return status;
}

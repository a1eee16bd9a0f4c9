#include "source/duckdb/json_values.h"

#include "base/nested.h"
#include "source/json_text.h"

enum { DEEPEST = 200 };

static kp_text bare_key(kp_text word) {
    if (word.size > 2 && memcmp(word.data + word.size - 2, ".0", 2) == 0) {
        word.size -= 2;
    }
    return kp_text_equal(word, kp_text_of("-0")) ? kp_text_of("0") : word;
}

static const char *add_item(kp_buffer *out, const char *at, int depth);

static const char *add_member(kp_buffer *out, const char *at, int depth) {
    const size_t member = kp_item_begin(out, KP_ITEM_RECORD);
    const size_t name = kp_item_begin(out, KP_ITEM_BYTES);
    at = kp_json_add_string(out, at) + 1;
    kp_item_end(out, name);
    if (kp_json_is_null(at)) {
        out->size = member;
        return at + strlen("null");
    }
    at = add_item(out, at, depth);
    kp_item_end(out, member);
    return at;
}

/* Returns the value's end, or NULL when it is too deep. A bare word has a bracket after it. */
static const char *add_item(kp_buffer *out, const char *at, int depth) {
    if (*at == '"') {
        const size_t place = kp_item_begin(out, KP_ITEM_TEXT);
        at = kp_json_add_string(out, at);
        kp_item_end(out, place);
        return at;
    }
    if (*at != '[' && *at != '{') {
        const char *end = at;
        while (*end != ',' && *end != ']' && *end != '}') {
            end++;
        }
        const kp_text key =
            kp_json_is_null(at) ? (kp_text){0} : bare_key((kp_text){at, (size_t)(end - at)});
        kp_item_add(out, key.data != NULL ? KP_ITEM_TEXT : KP_ITEM_NULL, key.data, key.size);
        return end;
    }
    const bool is_object = *at++ == '{';
    const size_t place = kp_item_begin(out, is_object ? KP_ITEM_MAP : KP_ITEM_ARRAY);
    while (*at != ']' && *at != '}') {
        at += *at == ',';
        at = depth < DEEPEST ? (is_object ? add_member : add_item)(out, at, depth + 1) : NULL;
        if (at == NULL) {
            return NULL;
        }
    }
    (is_object ? kp_item_end_sorted : kp_item_end)(out, place);
    return at + 1;
}

kp_status kp_json_value_convert(kp_text *value, bool as_key, kp_arena *arena, kp_buffer *scratch,
                                kp_error *error) {
    const char first = value->data[0];
    if (first == '"' && memchr(value->data, '\\', value->size) == NULL) {
        *value = (kp_text){value->data + 1, value->size - 2};
        return KP_OK;
    }
    if (first != '"' && (!as_key || (first != '[' && first != '{'))) {
        *value = kp_json_is_null(value->data) ? (kp_text){0} : as_key ? bare_key(*value) : *value;
        return KP_OK;
    }
    scratch->size = 0;
    if (first == '"') {
        kp_json_add_string(scratch, value->data);
    } else {
        kp_buffer_add_byte(scratch, KP_NESTED_MARK);
        if (add_item(scratch, value->data, 0) == NULL) {
            return KP_FAIL(error, KP_ERROR_DATA,
                           "the value is nested more than %d deep; check one of its members",
                           DEEPEST);
        }
    }
    *value = (kp_text){kp_arena_text(arena, kp_buffer_text(scratch)), scratch->size};
    return scratch->failed || value->data == NULL ? KP_FAIL_MEMORY(error) : KP_OK;
}

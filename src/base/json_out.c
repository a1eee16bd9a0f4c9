#include "base/json_out.h"

#include "base/text_words.h"

#include <inttypes.h>

static void put_valid_text(kp_buffer *out, kp_text text) {
    size_t start = 0;
    for (size_t at = 0; at < text.size; at++) {
        const unsigned char byte = (unsigned char)text.data[at];
        if (byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7f) {
            continue;
        }
        kp_buffer_append(out, text.data + start, at - start);
        start = at + 1;
        if (byte == '"' || byte == '\\' || byte == '\n') {
            kp_buffer_add(out, byte == '"' ? "\\\"" : byte == '\n' ? "\\n" : "\\\\");
        } else {
            kp_buffer_printf(out, "\\u%04x", byte);
        }
    }
    kp_buffer_append(out, text.data + start, text.size - start);
}

/* Of bytes that are escaped, or that may not be UTF-8. */
static inline uint64_t has_unusual(uint64_t word) {
    return kp_word_has_below(word, ' ') | kp_word_has(word, '"') | kp_word_has(word, '\\') |
           kp_word_has(word, 0x7f) | (word & KP_EACH_BYTE(0x80));
}

void kp_json_put_text(kp_buffer *out, kp_text text) {
    if (text.data == NULL) {
        kp_buffer_add(out, "null");
        return;
    }
    kp_buffer_add(out, "\"");
    if (!kp_text_has(text, has_unusual)) {
        kp_buffer_append(out, text.data, text.size);
        text.size = 0;
    }
    while (text.size > 0) {
        const size_t valid = kp_text_valid_prefix(text);
        put_valid_text(out, (kp_text){text.data, valid});
        if (valid == text.size) {
            break;
        }
        kp_buffer_add(out, "\\ufffd");
        text = (kp_text){text.data + valid + 1, text.size - valid - 1};
    }
    kp_buffer_add(out, "\"");
}

void kp_json_put_string(kp_buffer *out, const char *string) {
    kp_json_put_text(out, string != NULL ? kp_text_of(string) : (kp_text){0});
}

void kp_json_put_strings(kp_buffer *out, const char *const *strings, size_t count) {
    kp_buffer_add(out, "[");
    for (size_t i = 0; i < count; i++) {
        kp_buffer_add(out, i > 0 ? ", " : "");
        kp_json_put_string(out, strings[i]);
    }
    kp_buffer_add(out, "]");
}

void kp_json_put_name(kp_buffer *out, const char *name) {
    if (out->size == 0 || out->data[out->size - 1] != '{') {
        kp_buffer_add(out, ", ");
    }
    kp_json_put_string(out, name);
    kp_buffer_add(out, ": ");
}

void kp_json_put_member(kp_buffer *out, const char *name, const char *string) {
    kp_json_put_name(out, name);
    kp_json_put_string(out, string);
}

void kp_json_put_count(kp_buffer *out, const char *name, uint64_t count) {
    kp_json_put_name(out, name);
    kp_buffer_printf(out, "%" PRIu64, count);
}

void kp_json_put_flag(kp_buffer *out, const char *name, bool flag) {
    kp_json_put_name(out, name);
    kp_buffer_add(out, flag ? "true" : "false");
}

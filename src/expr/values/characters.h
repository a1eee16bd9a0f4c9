/* Valid UTF-8 by code points, which are what Spark counts as characters. */
#ifndef KP_EXPR_VALUES_CHARACTERS_H
#define KP_EXPR_VALUES_CHARACTERS_H

#include "base/utf8.h"

#include <stdint.h>

#define KP_NOT_FOUND SIZE_MAX

enum { KP_FIRST_ASTRAL = 0x10000, KP_LAST_CHARACTER = 0x10FFFF };

static inline kp_text kp_text_between(kp_text text, size_t start, size_t end) {
    return (kp_text){text.data + start, end - start};
}

static inline kp_text kp_text_from(kp_text text, size_t start) {
    return kp_text_between(text, start, text.size);
}

static inline void kp_buffer_add_text(kp_buffer *out, kp_text text) {
    kp_buffer_append(out, text.data, text.size);
}

static inline bool kp_text_starts_with(kp_text text, kp_text part) {
    return text.size >= part.size && memcmp(text.data, part.data, part.size) == 0;
}

static inline bool kp_text_ends_with(kp_text text, kp_text part) {
    return text.size >= part.size &&
           memcmp(text.data + text.size - part.size, part.data, part.size) == 0;
}

/* The first offset, at or after `start`, at which `part` is found. */
static inline size_t kp_text_find(kp_text text, size_t start, kp_text part) {
    const char *found = memmem(text.data + start, text.size - start, part.data, part.size);
    return found != NULL ? (size_t)(found - text.data) : KP_NOT_FOUND;
}

static inline bool kp_continues_character(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The bytes of the character that starts with this one. */
static inline size_t kp_character_size(char first) {
    const unsigned char byte = (unsigned char)first;
    return byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

size_t kp_character_count(kp_text text);

/* The length as Java has it, in which an astral character counts twice. */
size_t kp_utf16_length(kp_text text);

/* The offset that follows `count` characters, or the size when there are fewer. */
size_t kp_character_offset(kp_text text, size_t count);

/* The character that starts, or ends, at `*at`, which moves over it. */
int32_t kp_next_character(kp_text text, size_t *at);
int32_t kp_previous_character(kp_text text, size_t *at);

#endif

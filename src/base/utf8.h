/* Between UTF-8 and code points. */
#ifndef KP_BASE_UTF8_H
#define KP_BASE_UTF8_H

#include "base/buffer.h"

#include <unicode/utf8.h>

/* The size of the first character of a text that is not empty. A byte that starts no valid
 * character has the size 1, and gives a negative `character`. */
static inline size_t kp_decode_character(kp_text text, int32_t *character) {
    const int32_t most = text.size < U8_MAX_LENGTH ? (int32_t)text.size : U8_MAX_LENGTH;
    int32_t size = 0;
    U8_NEXT((const uint8_t *)text.data, size, most, *character);
    return *character >= 0 ? (size_t)size : 1;
}

static inline void kp_add_character(kp_buffer *out, int32_t character) {
    uint8_t bytes[U8_MAX_LENGTH];
    size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, (uint32_t)character);
    kp_buffer_append(out, bytes, size);
}

#endif

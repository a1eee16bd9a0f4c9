#include "base/buffer.h"

#include "base/vector.h"

#include <stdarg.h>

bool kp_buffer_grow(kp_buffer *buffer, size_t extra) {
    buffer->is_over |=
        buffer->most > 0 && (extra > buffer->most || buffer->size > buffer->most - extra);
    if (buffer->is_over || extra >= SIZE_MAX - buffer->size ||
        !kp_vector_grow(&buffer->data, &buffer->capacity, buffer->size + extra + 1, 1)) {
        buffer->failed = true;
        return false;
    }
    return true;
}

void kp_buffer_printf(kp_buffer *buffer, const char *format, ...) {
    char *printed = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (size < 0) {
        buffer->failed = true;
        return;
    }
    kp_buffer_append(buffer, printed, (size_t)size);
    free(printed);
}

void kp_buffer_join(kp_buffer *buffer, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kp_buffer_add(buffer, i > 0 ? ", " : "");
        kp_buffer_add(buffer, names[i]);
    }
}

void kp_buffer_add_quoted(kp_buffer *buffer, kp_text text, char quote) {
    kp_buffer_add_byte(buffer, quote);
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] == quote) {
            kp_buffer_add_byte(buffer, quote);
        }
        kp_buffer_add_byte(buffer, text.data[at]);
    }
    kp_buffer_add_byte(buffer, quote);
}

const char *kp_buffer_string(kp_buffer *buffer) {
    if (buffer->failed || !kp_buffer_reserve(buffer, 0)) {
        return NULL;
    }
    buffer->data[buffer->size] = '\0';
    return buffer->data;
}

void kp_buffer_free(kp_buffer *buffer) {
    free(buffer->data);
    *buffer = (kp_buffer){0};
}

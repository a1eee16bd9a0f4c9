/* Bytes that grow. Running out of memory is remembered in `failed`, so a writer appends freely and
 * checks once. A zeroed buffer is empty. */
#ifndef KP_BASE_BUFFER_H
#define KP_BASE_BUFFER_H

#include "base/error.h"
#include "base/text.h"

typedef struct kp_buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
    bool is_over; /* it failed for `most` */
    size_t most;  /* it fails rather than grow for more bytes than this; 0 for any number */
} kp_buffer;

bool kp_buffer_grow(kp_buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and a terminator. */
static inline bool kp_buffer_reserve(kp_buffer *buffer, size_t extra) {
    return buffer->capacity - buffer->size > extra || kp_buffer_grow(buffer, extra);
}

static inline void kp_buffer_append(kp_buffer *buffer, const void *bytes, size_t size) {
    if (kp_buffer_reserve(buffer, size) && size > 0) {
        memcpy(buffer->data + buffer->size, bytes, size);
        buffer->size += size;
    }
}

static inline void kp_buffer_add_byte(kp_buffer *buffer, char byte) {
    kp_buffer_append(buffer, &byte, 1);
}

static inline void kp_buffer_add(kp_buffer *buffer, const char *string) {
    kp_buffer_append(buffer, string, strlen(string));
}

KP_PRINTF(2, 3) void kp_buffer_printf(kp_buffer *buffer, const char *format, ...);

/* Adds the names with ", " between them. */
void kp_buffer_join(kp_buffer *buffer, const char *const *names, size_t count);

/* Adds the text between two of `quote`, doubling each that it holds. */
void kp_buffer_add_quoted(kp_buffer *buffer, kp_text text, char quote);

/* The contents, terminated and valid until the next change; NULL when `failed`. */
const char *kp_buffer_string(kp_buffer *buffer);

static inline kp_text kp_buffer_text(const kp_buffer *buffer) {
    return (kp_text){buffer->data != NULL ? buffer->data : "", buffer->size};
}

void kp_buffer_free(kp_buffer *buffer);

#endif

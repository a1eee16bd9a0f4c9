/* Bytes to take from the front. Past the end a cursor sets `failed` and gives zeros, so a caller
 * reads on and checks once. */
#ifndef KP_BASE_CURSOR_H
#define KP_BASE_CURSOR_H

#include "base/text.h"

#include <stdint.h>

typedef struct kp_cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
} kp_cursor;

static inline kp_cursor kp_cursor_of(kp_text bytes) {
    return (kp_cursor){(const uint8_t *)bytes.data, (const uint8_t *)bytes.data + bytes.size,
                       false};
}

static inline size_t kp_cursor_left(const kp_cursor *in) {
    return (size_t)(in->end - in->at);
}

/* Empty when there are fewer. */
static inline kp_text kp_cursor_take(kp_cursor *in, uint64_t size) {
    in->failed |= size > kp_cursor_left(in);
    const kp_text taken = {(const char *)in->at, in->failed ? 0 : (size_t)size};
    in->at = in->failed ? in->end : in->at + size;
    return taken;
}

/* A number of up to 8 bytes, the lowest first. */
uint64_t kp_cursor_fixed(kp_cursor *in, size_t size);

/* Seven bits to a byte, the lowest first; and the same with the sign in the lowest bit. */
uint64_t kp_cursor_varint(kp_cursor *in);
int64_t kp_cursor_zigzag(kp_cursor *in);

#endif

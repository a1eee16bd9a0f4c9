#include "base/cursor.h"

uint64_t kp_cursor_fixed(kp_cursor *in, size_t size) {
    const kp_text bytes = kp_cursor_take(in, size);
    uint64_t number = 0;
    for (size_t at = 0; at < bytes.size; at++) {
        number |= (uint64_t)(uint8_t)bytes.data[at] << 8 * at;
    }
    return number;
}

uint64_t kp_cursor_varint(kp_cursor *in) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        const uint8_t byte = *in->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    in->failed = true;
    return 0;
}

int64_t kp_cursor_zigzag(kp_cursor *in) {
    const uint64_t number = kp_cursor_varint(in);
    return (int64_t)(number >> 1 ^ -(number & 1));
}

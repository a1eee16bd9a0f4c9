/* The quick way past Unicode's rules, which most text takes. */
#ifndef KP_BASE_ASCII_H
#define KP_BASE_ASCII_H

#include "base/text.h"

#include <stdint.h>

#define KP_OR_WITH(bits, type, bytes)          \
    do {                                       \
        type loaded;                           \
        memcpy(&loaded, bytes, sizeof loaded); \
        (bits) |= loaded;                      \
    } while (0)

/* Loads that overlap spare a loop over the last bytes. */
static inline bool kp_text_is_ascii(kp_text text) {
    typedef uint64_t two_words __attribute__((vector_size(16)));
    const char *end = text.size > 0 ? text.data + text.size : NULL;
    uint64_t bits = 0;
    if (text.size >= sizeof(two_words)) {
        two_words wide = {0};
        for (const char *at = text.data; at < end - sizeof wide; at += sizeof wide) {
            KP_OR_WITH(wide, two_words, at);
        }
        KP_OR_WITH(wide, two_words, end - sizeof wide);
        bits = wide[0] | wide[1];
    } else if (text.size >= sizeof(uint64_t)) {
        KP_OR_WITH(bits, uint64_t, text.data);
        KP_OR_WITH(bits, uint64_t, end - sizeof(uint64_t));
    } else if (text.size >= sizeof(uint32_t)) {
        KP_OR_WITH(bits, uint32_t, text.data);
        KP_OR_WITH(bits, uint32_t, end - sizeof(uint32_t));
    } else if (text.size > 0) {
        bits = (uint8_t)(text.data[0] | text.data[text.size / 2] | end[-1]);
    }
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

#undef KP_OR_WITH

/* The value of a hexadecimal digit, or -1. */
static inline int kp_hex_digit(int32_t character) {
    if (character >= '0' && character <= '9') {
        return character - '0';
    }
    const int32_t lower = character | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

#endif

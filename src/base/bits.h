/* Sizes in bits. */
#ifndef KP_BASE_BITS_H
#define KP_BASE_BITS_H

#include "base/text_words.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The bits up to the highest that is set. */
static inline unsigned kp_bit_width(uint64_t number) {
    return number == 0 ? 0 : 64 - (unsigned)__builtin_clzll(number);
}

/* The least power of two that is no less. `number` is not 0. */
static inline size_t kp_bit_ceil(size_t number) {
    return (size_t)1 << kp_bit_width(number - 1);
}

/* Bit i is the flag of byte i, of 64. Always inlined, for the sake of KP_WIDE. */
static inline __attribute__((always_inline)) uint64_t kp_bits_of_flags(const uint8_t *bytes,
                                                                       unsigned flag) {
    uint64_t bits = 0;
    for (size_t at = 0; at < 64; at += sizeof bits) {
        uint64_t eight = 0;
        memcpy(&eight, bytes + at, sizeof eight);
        eight = le64toh(eight) / flag & KP_EACH_BYTE(1);
        bits |= eight * UINT64_C(0x0102040810204080) >> 56 << at;
    }
    return bits;
}

#endif

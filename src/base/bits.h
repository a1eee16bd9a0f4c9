/* Sizes in bits. */
#ifndef KP_BASE_BITS_H
#define KP_BASE_BITS_H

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

/* A bit for each of 64 bytes that are 0 or 1. Always inlined, for the sake of KP_WIDE. */
static inline __attribute__((always_inline)) uint64_t kp_bits_of_flags(const uint8_t *flags) {
    uint64_t bits = 0;
    for (size_t at = 0; at < 64; at += 8) {
        uint64_t eight = 0;
        memcpy(&eight, flags + at, sizeof eight);
        bits |= eight * UINT64_C(0x0102040810204080) >> 56 << at;
    }
    return bits;
}

#endif

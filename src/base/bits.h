/* Sizes in bits. */
#ifndef KP_BASE_BITS_H
#define KP_BASE_BITS_H

#include <stddef.h>
#include <stdint.h>

/* The bits up to the highest that is set. */
static inline unsigned kp_bit_width(uint64_t number) {
    return number == 0 ? 0 : 64 - (unsigned)__builtin_clzll(number);
}

/* The least power of two that is no less. `number` is not 0. */
static inline size_t kp_bit_ceil(size_t number) {
    return (size_t)1 << kp_bit_width(number - 1);
}

#endif

/* A Bloom filter of fingerprints: it has all that were added, and a few others. */
#ifndef KP_KERNEL_BLOOM_H
#define KP_KERNEL_BLOOM_H

#include "base/bits.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Release it with free(words). */
typedef struct kp_bloom {
    uint64_t *words;
    size_t word_count;
} kp_bloom;

/* Makes an empty one of a word for each fingerprint, or two. False when out of memory. */
static inline bool kp_bloom_init(kp_bloom *bloom, size_t count) {
    bloom->word_count = kp_bit_ceil(count > 1024 ? count : 1024);
    bloom->words = calloc(bloom->word_count, sizeof *bloom->words);
    return bloom->words != NULL;
}

/* These use only bits that a narrow run keeps. */
static inline uint64_t *kp_bloom_word(const kp_bloom *bloom, uint64_t fingerprint) {
    return &bloom->words[fingerprint >> 6 & (UINT32_MAX >> 6) & (bloom->word_count - 1)];
}

static inline uint64_t kp_bloom_bits(uint64_t fingerprint) {
    return (uint64_t)1 << (fingerprint % 64) | (uint64_t)1 << (fingerprint >> 58);
}

static inline void kp_bloom_add(kp_bloom *bloom, uint64_t fingerprint) {
    *kp_bloom_word(bloom, fingerprint) |= kp_bloom_bits(fingerprint);
}

static inline bool kp_bloom_may_have(const kp_bloom *bloom, uint64_t fingerprint) {
    return (~*kp_bloom_word(bloom, fingerprint) & kp_bloom_bits(fingerprint)) == 0;
}

#endif

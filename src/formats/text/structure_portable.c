/* The primitives in plain C, eight bytes to a word. */
#include "base/text_words.h"
#include "formats/text/structure_variant.h"

#define VARIANT kp_structure_add_portable
#define TARGET

enum { WORDS = KP_BLOCK_SIZE / 8 };
typedef struct block {
    const char *bytes;
} block;

static inline block load(const char *bytes) {
    return (block){bytes};
}

/* With its first byte lowest. */
static inline uint64_t word_of(block bytes, size_t index) {
    uint64_t word = 0;
    memcpy(&word, bytes.bytes + index * sizeof word, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The multiplication moves the top bit of byte i to bit 56 + i. */
static inline uint64_t top_bits(uint64_t word) {
    return (word & KP_EACH_BYTE(0x80)) * UINT64_C(0x0002040810204081) >> 56;
}

static inline uint64_t equal(block bytes, char byte) {
    uint64_t mask = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < WORDS; i++) {
        const uint64_t difference = word_of(bytes, i) ^ KP_EACH_BYTE(byte);
        const uint64_t differs =
            ((difference & KP_EACH_BYTE(0x7f)) + KP_EACH_BYTE(0x7f)) | difference;
        mask |= top_bits(~differs) << 8 * i;
    }
    return mask;
}

static inline uint64_t within(block bytes, char first, char last) {
    uint64_t mask = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < WORDS; i++) {
        const uint64_t word = word_of(bytes, i);
        const uint64_t low = word & KP_EACH_BYTE(0x7f);
        const uint64_t is_beyond = (low + KP_EACH_BYTE(0x7f - last)) | word;
        mask |= top_bits((low + KP_EACH_BYTE(0x80 - first)) & ~is_beyond) << 8 * i;
    }
    return mask;
}

static inline uint64_t non_ascii(block bytes) {
    uint64_t mask = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < WORDS; i++) {
        mask |= top_bits(word_of(bytes, i)) << 8 * i;
    }
    return mask;
}

#include "formats/text/structure_algorithm.h"

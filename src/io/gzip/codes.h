/* The two Huffman codes of a deflate block (RFC 1951, 3.2), as tables that give tokens.
 *
 * A token is a match, or one or two literals, as the sign of its low half tells. It is the sum of
 * an entry of the first table and, for a match, one of the second and the distance's extra bits.
 *
 *                 31            16 15         7   6     5    0
 *     literals    second,  first   -2 or -1       rare  bits
 *     match       0                length - 3     rare  bits
 *     distance    its least        0              rare  bits, with the extra ones */
#ifndef KP_IO_GZIP_CODES_H
#define KP_IO_GZIP_CODES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { KP_LITERAL_BITS = 12, KP_DISTANCE_BITS = 10, KP_LONGEST_CODE = 15, KP_MOST_SYMBOLS = 288 };

enum { KP_BITS_MASK = 63, KP_IS_RARE = 64, KP_LENGTH_SHIFT = 7, KP_SHORTEST_MATCH = 3 };

/* In place of a token, which has a distance if it is a match. */
enum { KP_END_OF_BLOCK = 1, KP_NO_SUCH_CODE = 2 };

static inline bool kp_is_token(uint32_t token) {
    return token > KP_NO_SUCH_CODE;
}

static inline uint32_t kp_token_of(uint32_t value, uint32_t length) {
    return value << 16 | ((length - KP_SHORTEST_MATCH) << KP_LENGTH_SHIFT & UINT16_MAX);
}

static inline int64_t kp_token_length(uint32_t token) {
    return ((int64_t)(int16_t)token >> KP_LENGTH_SHIFT) + KP_SHORTEST_MATCH;
}

/* A canonical code. It may leave some bits without a meaning. */
typedef struct kp_huffman_code {
    uint16_t counts[KP_LONGEST_CODE + 1]; /* by length */
    uint16_t symbols[KP_MOST_SYMBOLS];    /* in the order of their codes */
    uint8_t lengths[KP_MOST_SYMBOLS];
} kp_huffman_code;

typedef struct kp_block_codes {
    uint32_t literals[1 << KP_LITERAL_BITS]; /* rare: it takes more bits, or is no token */
    uint32_t distances[1 << KP_DISTANCE_BITS];
    uint8_t distance_sizes[1 << KP_DISTANCE_BITS]; /* without the extra bits */
    kp_huffman_code literal_code;
    kp_huffman_code distance_code;
    bool are_fixed;
} kp_block_codes;

/* At least 57 bits, from the one at `at`. */
static inline uint64_t kp_bits_at(const char *bytes, size_t at) {
    uint64_t word = 0;
    memcpy(&word, bytes + at / 8, sizeof word);
    return le64toh(word) >> at % 8;
}

static inline unsigned kp_take_bits(const char *bytes, size_t *at, unsigned count) {
    *at += count;
    return (unsigned)kp_bits_at(bytes, *at - count) & ((1U << count) - 1);
}

void kp_codes_fix(kp_block_codes *codes);

/* Reads a dynamic block's header, of which any bytes make under 600. False when it is damaged;
 * `at` has then passed the bits that show it. */
bool kp_codes_read(kp_block_codes *codes, const char *bytes, size_t *at);

/* Decodes one symbol and what belongs to it, without the tables. `size` is its bits. */
uint32_t kp_codes_decode(const kp_block_codes *codes, uint64_t bits, unsigned *size);

#endif

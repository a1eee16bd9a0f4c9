/* BLAKE2b with no key, as RFC 7693 gives it. Nettle 3, which has our other digests, lacks it. */
#include "server/digest.h"

#include <endian.h>
#include <nettle/base16.h>
#include <stdbool.h>
#include <string.h>

enum { BLOCK_SIZE = 128, ROUNDS = 12 };

static const uint64_t initial[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                    0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                    0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

/* The order in which each round takes the block's words, a hexadecimal digit for each. */
static const uint64_t schedules[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                       0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                       0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                       0xa2847615fb9e3cd0};

static uint64_t rotated(uint64_t word, int bits) {
    return word >> bits | word << (64 - bits);
}

static void compress(uint64_t hash[8], const char *block, size_t size, uint64_t total,
                     bool is_last) {
    uint64_t words[16] = {0};
    uint64_t state[16];
    memcpy(words, block, size);
    memcpy(state, hash, sizeof initial);
    memcpy(state + 8, initial, sizeof initial);
    state[12] ^= total;
    state[14] ^= is_last ? UINT64_MAX : 0;
    for (int round = 0; round < ROUNDS; round++) {
        /* The four columns, then the four diagonals, are each mixed with two words. */
        for (int step = 0; step < 16; step++) {
            const int column = step / 2 % 4;
            const int slant = step / 8;
            uint64_t *a = &state[column];
            uint64_t *b = &state[4 + (column + slant) % 4];
            uint64_t *c = &state[8 + (column + 2 * slant) % 4];
            uint64_t *d = &state[12 + (column + 3 * slant) % 4];
            *a += *b + le64toh(words[schedules[round % 10] >> (60 - 4 * step) & 15]);
            *d = rotated(*d ^ *a, step % 2 == 0 ? 32 : 16);
            *c += *d;
            *b = rotated(*b ^ *c, step % 2 == 0 ? 24 : 63);
        }
    }
    for (int index = 0; index < 8; index++) {
        hash[index] ^= state[index] ^ state[index + 8];
    }
}

srv_digest srv_digest_of(const char *text) {
    uint64_t hash[8];
    memcpy(hash, initial, sizeof initial);
    hash[0] ^= 0x01010000 | SRV_DIGEST_SIZE;
    const size_t size = strlen(text);
    size_t at = 0;
    for (; size - at > BLOCK_SIZE; at += BLOCK_SIZE) {
        compress(hash, text + at, BLOCK_SIZE, at + BLOCK_SIZE, false);
    }
    compress(hash, text + at, size - at, size, true);
    for (int index = 0; index < 8; index++) {
        hash[index] = htole64(hash[index]);
    }
    srv_digest digest = {0};
    base16_encode_update(digest.hex, SRV_DIGEST_SIZE, (const uint8_t *)hash);
    return digest;
}

/* Keys to fingerprints. Numbers are packed into 64 bits where they fit:
 *
 *     one part    |                    the number                    |   NULL: the lowest number
 *     two parts   | second, bytes reversed ->  ...          <- first |
 *     three to 8  |    third    |    second    |    first            |   equal widths
 *
 * A row that doesn't fit is hashed instead. That choice is made row by row, so a key's fingerprint
 * doesn't depend on its batch. */
#include "kernel/keys.h"

#include <xxhash.h>

enum { MOST_PACKED_PARTS = 8 };

static const kp_loss TOTAL_LOSS = {{UINT64_MAX, UINT64_MAX}};

/* A bijection in which every bit moves every other: David Stafford's "Mix13". */
static inline uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static uint64_t unmix(uint64_t bits) {
    bits = (bits ^ bits >> 31 ^ bits >> 62) * UINT64_C(0x319642b2d24d8ec3);
    bits = (bits ^ bits >> 27 ^ bits >> 54) * UINT64_C(0x96de1b173f119089);
    return bits ^ bits >> 30 ^ bits >> 60;
}

int64_t kp_keys_unpack(const kp_key_shape *shape, uint64_t fingerprint) {
    return (int64_t)(unmix(fingerprint) ^ shape->seed);
}

static inline uint64_t hash_fixed(uint64_t hash, const kp_column *part, size_t row) {
    return kp_column_is_null(part, row) ? mix(~hash) + 1 : mix(hash + (uint64_t)part->numbers[row]);
}

static void hash_parts(kp_keys *keys, uint64_t *restrict hashes) {
    const size_t count = keys->count;
    const uint64_t seed = keys->shape->seed;
    for (size_t row = 0; row < count; row++) {
        hashes[row] = seed;
    }
    for (size_t index = 0; index < keys->shape->part_count; index++) {
        const kp_column part = keys->parts.items[index];
        if (keys->shape->parts[index].kind == KP_KIND_FIXED) {
            for (size_t row = 0; row < count; row++) {
                hashes[row] = hash_fixed(hashes[row], &part, row);
            }
            continue;
        }
        for (size_t row = 0; row < count; row++) {
            const kp_text text = part.texts[row];
            hashes[row] = text.data == NULL
                              ? mix(~hashes[row]) + 1
                              : XXH3_64bits_withSeed(text.data, text.size, hashes[row]);
        }
    }
    keys->loss = TOTAL_LOSS;
}

static void pack_one(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const kp_column part = keys->parts.items[0];
    const uint64_t seed = keys->shape->seed;
    const size_t count = keys->count;
    bool has_null = false;
    bool has_lowest = false;
    for (size_t row = 0; row < count; row++) {
        const bool is_null = kp_column_is_null(&part, row);
        const int64_t number = is_null ? INT64_MIN : part.numbers[row];
        has_null |= is_null;
        has_lowest |= !is_null && number == INT64_MIN;
        fingerprints[row] = mix((uint64_t)number ^ seed);
    }
    kp_loss_add(&keys->loss, (kp_loss){{has_null, has_lowest}});
}

/* 0 for NULL, then 0, -1, 1, -2, ... from 1, so that small numbers of either sign take few bits.
 * The lowest number shares the highest code, which fits nowhere. */
static inline uint64_t code_of(const kp_column *part, size_t row) {
    if (kp_column_is_null(part, row)) {
        return 0;
    }
    const uint64_t bits = (uint64_t)part->numbers[row];
    const uint64_t folded = bits << 1 ^ (0 - (bits >> 63));
    return folded + (folded != UINT64_MAX);
}

/* The bytes up to the highest that is in use. */
static inline uint64_t bytes_spanned(uint64_t bits) {
    return UINT64_MAX >> (__builtin_clzll(bits | 1) & ~7);
}

static inline kp_loss pair_claims(uint64_t first, uint64_t second) {
    return (kp_loss){{bytes_spanned(first), __builtin_bswap64(bytes_spanned(second))}};
}

static void pack_two(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const kp_column parts[2] = {keys->parts.items[0], keys->parts.items[1]};
    const uint64_t seed = keys->shape->seed;
    const size_t count = keys->count;
    uint64_t used[2] = {0};
    for (size_t row = 0; row < count; row++) {
        const uint64_t first = code_of(&parts[0], row);
        const uint64_t second = code_of(&parts[1], row);
        used[0] |= first;
        used[1] |= second;
        fingerprints[row] = mix(first ^ __builtin_bswap64(second) ^ seed);
    }
    const kp_loss claims = pair_claims(used[0], used[1]);
    kp_loss_add(&keys->loss, claims);
    for (size_t row = 0; kp_loss_is_possible(claims) && row < count; row++) {
        if (kp_loss_is_possible(pair_claims(code_of(&parts[0], row), code_of(&parts[1], row)))) {
            fingerprints[row] = hash_fixed(hash_fixed(seed, &parts[0], row), &parts[1], row);
        }
    }
}

static void pack_several(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const unsigned width = 64 / (unsigned)keys->shape->part_count;
    const size_t count = keys->count;
    uint64_t overflows[KP_BATCH_ROWS] = {0};
    memset(fingerprints, 0, count * sizeof *fingerprints);
    for (size_t index = 0; index < keys->shape->part_count; index++) {
        const kp_column part = keys->parts.items[index];
        for (size_t row = 0; row < count; row++) {
            const uint64_t code = code_of(&part, row);
            overflows[row] |= code >> width;
            fingerprints[row] = fingerprints[row] << width | code;
        }
    }
    uint64_t any_overflow = 0;
    for (size_t row = 0; row < count; row++) {
        any_overflow |= overflows[row];
        fingerprints[row] = mix(fingerprints[row] ^ keys->shape->seed);
    }
    if (any_overflow != 0) {
        uint64_t hashes[KP_BATCH_ROWS];
        hash_parts(keys, hashes);
        for (size_t row = 0; row < count; row++) {
            fingerprints[row] = overflows[row] != 0 ? hashes[row] : fingerprints[row];
        }
    }
}

static bool can_pack(const kp_key_shape *shape) {
    bool can = shape->part_count > 0 && shape->part_count <= MOST_PACKED_PARTS;
    for (size_t index = 0; index < shape->part_count; index++) {
        can &= shape->parts[index].kind == KP_KIND_FIXED;
    }
    return can;
}

void kp_keys_fingerprint(kp_keys *keys) {
    const kp_key_shape *shape = keys->shape;
    if (!can_pack(shape)) {
        hash_parts(keys, keys->fingerprints);
    } else if (shape->part_count == 1) {
        pack_one(keys);
    } else if (shape->part_count == 2) {
        pack_two(keys);
    } else {
        pack_several(keys);
    }
    if (shape->dropped_bits > 0) {
        const uint64_t kept_bits = UINT64_MAX >> (shape->dropped_bits - 1) >> 1;
        for (size_t row = 0; row < keys->count; row++) {
            keys->fingerprints[row] = mix(keys->fingerprints[row] & kept_bits);
        }
        keys->loss = TOTAL_LOSS;
    }
}

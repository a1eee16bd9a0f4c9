/* Keys to fingerprints. They are packed into 64 bits where they fit:
 *
 *     one part    |                    the number                    |   NULL: kp_null_number
 *     two parts   | second, bytes reversed ->  ...          <- first |
 *     three to 8  |    third    |    second    |    first            |   equal widths
 *     one text    | size |            up to 7 bytes                  |   NULL: a size of 255
 *
 * A row that doesn't fit is hashed instead. That choice is made row by row, so a key's fingerprint
 * doesn't depend on its batch. */
#include "kernel/keys.h"

#include "base/wide.h"
#include "kernel/text_hashes.h"

enum { MOST_PACKED_PARTS = 8 };

static const kp_loss TOTAL_LOSS = {{UINT64_MAX, UINT64_MAX}};

static uint64_t unmix(uint64_t bits) {
    bits = (bits ^ bits >> 31 ^ bits >> 62) * UINT64_C(0x319642b2d24d8ec3);
    bits = (bits ^ bits >> 27 ^ bits >> 54) * UINT64_C(0x96de1b173f119089);
    return bits ^ bits >> 30 ^ bits >> 60;
}

int64_t kp_keys_unpack(const kp_key_shape *shape, uint64_t fingerprint) {
    return (int64_t)(unmix(fingerprint) ^ shape->seed);
}

static inline uint64_t hash_fixed(uint64_t hash, const kp_column *part, size_t row) {
    return kp_column_is_null(part, row) ? kp_mix(~hash) + 1
                                        : kp_mix(hash + (uint64_t)part->numbers[row]);
}

KP_WIDE static void hash_parts(kp_keys *keys, uint64_t *restrict hashes) {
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
        uint64_t own[KP_BATCH_ROWS];
        (void)kp_hash_texts(keys, &part, own);
        KP_EACH_KEPT (row, keys) {
            hashes[row] = kp_mix(hashes[row] + own[row]);
        }
    }
    keys->loss = TOTAL_LOSS;
}

KP_WIDE static void pack_one(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const kp_column part = keys->parts.items[0];
    const uint64_t seed = keys->shape->seed;
    const size_t count = keys->count;
    const int64_t null_number = kp_null_number(keys->shape);
    size_t like_null = 0;
    for (size_t row = 0; row < count; row++) {
        like_null += part.numbers[row] == null_number;
        fingerprints[row] = kp_mix((uint64_t)part.numbers[row] ^ seed);
    }
    const uint64_t of_null = kp_mix((uint64_t)null_number ^ seed);
    for (size_t first = 0; part.valid != NULL && first < count; first += 64) {
        const uint64_t valid = part.valid[first / 64];
        for (size_t bit = 0; bit < 64; bit++) {
            fingerprints[first + bit] =
                (valid >> bit & 1) != 0 ? fingerprints[first + bit] : of_null;
        }
    }
    keys->loss = like_null > 0 ? TOTAL_LOSS : keys->loss;
}

/* 0 for NULL, then 0, -1, 1, -2, ... from 1, so that small numbers of either sign take few bits.
 * The lowest number shares the highest code, which fits nowhere. */
KP_WIDE static void find_codes(const kp_column *part, size_t count, uint64_t *restrict codes) {
    const int64_t *numbers = part->numbers;
    for (size_t row = 0; row < count; row++) {
        const uint64_t bits = (uint64_t)numbers[row];
        const uint64_t folded = bits << 1 ^ (0 - (bits >> 63));
        codes[row] = folded + (folded != UINT64_MAX);
    }
    for (size_t row = kp_next_null(part, 0, count); row < count;
         row = kp_next_null(part, row + 1, count)) {
        codes[row] = 0;
    }
}

/* The bytes up to the highest that is in use. */
static inline uint64_t bytes_spanned(uint64_t bits) {
    return UINT64_MAX >> (__builtin_clzll(bits | 1) & ~7);
}

static inline kp_loss pair_claims(uint64_t first, uint64_t second) {
    return (kp_loss){{bytes_spanned(first), __builtin_bswap64(bytes_spanned(second))}};
}

KP_WIDE static void pack_two(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const kp_column parts[2] = {keys->parts.items[0], keys->parts.items[1]};
    const uint64_t seed = keys->shape->seed;
    const size_t count = keys->count;
    uint64_t used[2] = {0};
    uint64_t codes[2][KP_BATCH_ROWS];
    find_codes(&parts[0], count, codes[0]);
    find_codes(&parts[1], count, codes[1]);
    for (size_t row = 0; row < count; row++) {
        const uint64_t first = codes[0][row];
        const uint64_t second = codes[1][row];
        used[0] |= first;
        used[1] |= second;
        fingerprints[row] = kp_mix(first ^ __builtin_bswap64(second) ^ seed);
    }
    const kp_loss claims = pair_claims(used[0], used[1]);
    kp_loss_add(&keys->loss, claims);
    for (size_t row = 0; kp_loss_is_possible(claims) && row < count; row++) {
        if (kp_loss_is_possible(pair_claims(codes[0][row], codes[1][row]))) {
            fingerprints[row] = hash_fixed(hash_fixed(seed, &parts[0], row), &parts[1], row);
        }
    }
}

KP_WIDE static void pack_several(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const unsigned width = 64 / (unsigned)keys->shape->part_count;
    const size_t count = keys->count;
    uint64_t overflows[KP_BATCH_ROWS] = {0};
    memset(fingerprints, 0, count * sizeof *fingerprints);
    for (size_t index = 0; index < keys->shape->part_count; index++) {
        uint64_t codes[KP_BATCH_ROWS];
        find_codes(&keys->parts.items[index], count, codes);
        for (size_t row = 0; row < count; row++) {
            const uint64_t code = codes[row];
            overflows[row] |= code >> width;
            fingerprints[row] = fingerprints[row] << width | code;
        }
    }
    uint64_t any_overflow = 0;
    for (size_t row = 0; row < count; row++) {
        any_overflow |= overflows[row];
        fingerprints[row] = kp_mix(fingerprints[row] ^ keys->shape->seed);
    }
    if (any_overflow != 0) {
        uint64_t hashes[KP_BATCH_ROWS];
        hash_parts(keys, hashes);
        for (size_t row = 0; row < count; row++) {
            fingerprints[row] = overflows[row] != 0 ? hashes[row] : fingerprints[row];
        }
    }
}

void kp_keys_fingerprint(kp_keys *keys) {
    const kp_key_shape *shape = keys->shape;
    if (shape->part_count == 1 && shape->parts->kind != KP_KIND_FIXED) {
        keys->loss =
            kp_hash_texts(keys, keys->parts.items, keys->fingerprints) ? keys->loss : TOTAL_LOSS;
    } else if (!kp_is_numbers(shape, MOST_PACKED_PARTS)) {
        hash_parts(keys, keys->fingerprints);
    } else if (shape->part_count == 1) {
        pack_one(keys);
    } else if (shape->part_count == 2) {
        pack_two(keys);
    } else {
        pack_several(keys);
    }
    if (shape->dropped_bits > 0) {
        for (size_t row = 0; row < keys->count; row++) {
            keys->fingerprints[row] =
                kp_mix(keys->fingerprints[row] & UINT64_MAX >> (shape->dropped_bits - 1) >> 1);
        }
        keys->loss = TOTAL_LOSS;
    }
}

/* Keys to fingerprints. They are packed into 64 bits where they fit:
 *
 *     one part    |                    the number                    |   NULL: the lowest number
 *     two parts   | second, bytes reversed ->  ...          <- first |
 *     three to 8  |    third    |    second    |    first            |   equal widths
 *     one text    | size |            up to 7 bytes                  |   NULL: a size of 255
 *
 * A row that doesn't fit is hashed instead. That choice is made row by row, so a key's fingerprint
 * doesn't depend on its batch. */
#include "kernel/keys.h"

#include "base/wide.h"

#include <endian.h>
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

static inline uint64_t word_at(const char *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint64_t fold_product(uint64_t a, uint64_t b) {
    const __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Texts of the lengths that most keys have take one multiplication for 16 bytes, which is half of
 * XXH3's time. Both factors hold the seed, so no text makes one zero on every run. */
static inline uint64_t hash_text(kp_text text, uint64_t seed) {
    if (text.size < 8 || text.size > 128) {
        return XXH3_64bits_withSeed(text.data, text.size, seed);
    }
    const uint64_t salt = mix(seed + 1);
    const char *last = text.data + text.size - 8;
    const char *at = text.data;
    uint64_t hash = seed;
    for (; at + 8 < last; at += 16) {
        hash = fold_product(word_at(at) ^ salt, word_at(at + 8) ^ hash);
    }
    hash = fold_product(word_at(KP_MIN(at, last)) ^ salt, word_at(last) ^ hash);
    return fold_product(hash ^ text.size, UINT64_C(0x9e3779b97f4a7c15));
}

/* The hashes of a part's long texts, which don't depend on the parts before. */
typedef struct long_hashes {
    kp_twins twins;
    uint64_t of_row[KP_BATCH_ROWS];
} long_hashes;

static uint64_t hash_long(long_hashes *known, const kp_column *part, size_t row, uint64_t seed) {
    const size_t twin = kp_twin_of(&known->twins, part, row);
    const kp_text text = part->texts[row];
    return known->of_row[row] =
               twin != row ? known->of_row[twin] : XXH3_64bits_withSeed(text.data, text.size, seed);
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
        long_hashes known;
        known.twins = (kp_twins){0};
        /* An estimate must stay what it has been, and so must its hash. */
        const bool is_estimated = keys->shape->is_estimated;
        KP_EACH_KEPT (row, keys) {
            const kp_text text = part.texts[row];
            hashes[row] = text.data == NULL ? mix(~hashes[row]) + 1
                          : text.size >= KP_LONG_TEXT
                              ? mix(hashes[row] + hash_long(&known, &part, row, seed))
                          : is_estimated ? XXH3_64bits_withSeed(text.data, text.size, hashes[row])
                                         : mix(hashes[row] + hash_text(text, seed));
        }
    }
    keys->loss = TOTAL_LOSS;
}

KP_WIDE static void pack_one(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const kp_column part = keys->parts.items[0];
    const uint64_t seed = keys->shape->seed;
    const size_t count = keys->count;
    size_t lowest = 0;
    size_t nulls = 0;
    for (size_t row = 0; row < count; row++) {
        lowest += part.numbers[row] == INT64_MIN;
        fingerprints[row] = mix((uint64_t)part.numbers[row] ^ seed);
    }
    for (size_t row = kp_next_null(&part, 0, count); row < count;
         row = kp_next_null(&part, row + 1, count)) {
        nulls++;
        lowest -= part.numbers[row] == INT64_MIN;
        fingerprints[row] = mix((uint64_t)INT64_MIN ^ seed);
    }
    kp_loss_add(&keys->loss, (kp_loss){{nulls > 0, lowest > 0}});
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
        fingerprints[row] = mix(first ^ __builtin_bswap64(second) ^ seed);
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

/* The loads may overlap, but never pass the text's end. */
static inline uint64_t short_text(kp_text text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    uint64_t bits = (uint64_t)text.size << 56;
    if (text.size >= 4) {
        uint32_t halves[2];
        memcpy(&halves[0], bytes, 4);
        memcpy(&halves[1], bytes + text.size - 4, 4);
        return bits | le32toh(halves[0]) | (uint64_t)le32toh(halves[1]) << (text.size - 4) * 8;
    }
    for (size_t at = 0; at < text.size; at++) {
        bits |= (uint64_t)bytes[at] << at * 8;
    }
    return bits;
}

KP_WIDE static void pack_text(kp_keys *keys) {
    uint64_t *restrict fingerprints = keys->fingerprints;
    const kp_text *texts = keys->parts.items[0].texts;
    const uint64_t seed = keys->shape->seed;
    size_t sizes = 0;
    long_hashes known;
    known.twins = (kp_twins){0};
    KP_EACH_KEPT (row, keys) {
        const kp_text text = texts[row];
        sizes |= text.size;
        fingerprints[row] = text.size >= KP_LONG_TEXT
                                ? hash_long(&known, keys->parts.items, row, seed)
                            : text.size >= sizeof(uint64_t)
                                ? hash_text(text, seed)
                                : mix((text.data != NULL ? short_text(text) : UINT64_MAX) ^ seed);
    }
    if (sizes >= sizeof(uint64_t)) {
        keys->loss = TOTAL_LOSS;
    }
}

void kp_keys_fingerprint(kp_keys *keys) {
    const kp_key_shape *shape = keys->shape;
    if (shape->part_count == 1 && shape->parts->kind != KP_KIND_FIXED && !shape->is_estimated) {
        pack_text(keys);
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
                mix(keys->fingerprints[row] & UINT64_MAX >> (shape->dropped_bits - 1) >> 1);
        }
        keys->loss = TOTAL_LOSS;
    }
}

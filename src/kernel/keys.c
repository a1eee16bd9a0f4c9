#include "kernel/keys.h"

#include "base/nested.h"

#include <xxhash.h>

enum { MOST_PACKED_PARTS = 8 };

/* A bijection in which every bit moves every other: David Stafford's "Mix13". */
static inline uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static void skip_nulls(kp_keys *keys, const kp_batch *batch) {
    const kp_key_shape *shape = keys->shape;
    for (size_t word = 0; word * 64 < batch->count; word++) {
        uint64_t all_present = UINT64_MAX;
        uint64_t any_present = 0;
        for (size_t part = 0; part < shape->part_count; part++) {
            const uint64_t *valid = batch->columns[shape->parts[part].column].valid;
            const uint64_t present = valid != NULL ? valid[word] : UINT64_MAX;
            all_present &= present;
            any_present |= present;
        }
        keys->kept.words[word] &= shape->nulls == KP_NULLS_SKIP_ANY ? all_present : any_present;
    }
}

static bool load_texts(kp_keys *keys, kp_kind kind, kp_column *part) {
    const unsigned options = kind == KP_KIND_TEXT ? keys->shape->normalize : 0;
    if (options != 0 || part->valid != NULL || keys->kept_count != keys->count) {
        kp_text *texts = kp_arena_aligned(&keys->arena, keys->count * sizeof *texts);
        if (texts == NULL) {
            return false;
        }
        for (size_t row = 0; row < keys->count; row++) {
            const bool used = kp_mask_has(&keys->kept, row) && !kp_column_is_null(part, row);
            texts[row] = used ? part->texts[row] : (kp_text){0};
        }
        for (size_t row = 0; options != 0 && row < keys->count; row++) {
            if (texts[row].data != NULL &&
                !kp_normalize(&keys->normalizer, options, &texts[row], &keys->arena)) {
                return false;
            }
        }
        part->texts = texts;
    }
    if (kind == KP_KIND_TEXT) {
        const unsigned sought = (KP_NORMALIZE_TRIM | KP_NORMALIZE_NFC) & ~options & ~keys->untidy;
        keys->untidy |= kp_untidy(&keys->normalizer, sought, part->texts, keys->count);
    }
    return true;
}

bool kp_keys_load(kp_keys *keys, const kp_key_shape *shape, const kp_batch *batch,
                  const kp_mask *rows) {
    keys->shape = shape;
    keys->count = batch->count;
    keys->kept = *rows;
    if (shape->nulls != KP_NULLS_VALUE) {
        skip_nulls(keys, batch);
    }
    keys->kept_count = kp_mask_count(&keys->kept);
    kp_arena_reset(&keys->arena);
    if (!KP_RESERVE(keys->parts, shape->part_count)) {
        return false;
    }
    for (size_t index = 0; index < shape->part_count; index++) {
        const kp_key_part *part = &shape->parts[index];
        keys->parts.items[index] = batch->columns[part->column];
        if (part->kind != KP_KIND_FIXED &&
            !load_texts(keys, part->kind, &keys->parts.items[index])) {
            return false;
        }
    }
    return true;
}

/* A part takes `width` bits, as its distance from the lowest number of that width. That lowest
 * number stands for NULL, so it doesn't fit itself. */
static inline uint64_t packed_part(int64_t number, unsigned width) {
    return (uint64_t)number + ((uint64_t)1 << (width - 1));
}

static inline bool fits(uint64_t packed, unsigned width) {
    return packed - 1 < UINT64_MAX >> (64 - width);
}

/* False when a part of some row doesn't fit. */
static bool pack(kp_keys *keys, unsigned width) {
    uint64_t *restrict packed = keys->fingerprints;
    const size_t count = keys->count;
    bool all_fit = true;
    memset(packed, 0, count * sizeof *packed);
    for (size_t index = 0; index < keys->shape->part_count; index++) {
        const kp_column part = keys->parts.items[index];
        const unsigned shift = (unsigned)index * width;
        if (part.valid == NULL) {
            for (size_t row = 0; row < count; row++) {
                const uint64_t bits = packed_part(part.numbers[row], width);
                all_fit &= fits(bits, width);
                packed[row] |= bits << shift;
            }
            continue;
        }
        for (size_t row = 0; row < count; row++) {
            if (!kp_column_is_null(&part, row)) {
                const uint64_t bits = packed_part(part.numbers[row], width);
                all_fit &= fits(bits, width);
                packed[row] |= bits << shift;
            }
        }
    }
    return all_fit;
}

static inline uint64_t hash_null(uint64_t hash) {
    return mix(~hash) + 1;
}

static inline uint64_t hash_number(uint64_t hash, int64_t number) {
    return mix(hash + (uint64_t)number);
}

/* The choice is made row by row, so that a key's fingerprint doesn't depend on its batch. */
static void hash_rows_that_overflow(kp_keys *keys, unsigned width) {
    for (size_t row = 0; row < keys->count; row++) {
        bool all_fit = true;
        uint64_t hash = keys->shape->seed;
        for (size_t index = 0; index < keys->shape->part_count; index++) {
            const kp_column *part = &keys->parts.items[index];
            if (kp_column_is_null(part, row)) {
                hash = hash_null(hash);
            } else {
                all_fit &= fits(packed_part(part->numbers[row], width), width);
                hash = hash_number(hash, part->numbers[row]);
            }
        }
        if (!all_fit) {
            keys->fingerprints[row] = hash;
            keys->lossy = true;
        }
    }
}

static void fingerprint_packed(kp_keys *keys) {
    const unsigned width = 64 / (unsigned)keys->shape->part_count;
    const bool all_fit = pack(keys, width);
    const uint64_t seed = keys->shape->seed;
    const size_t count = keys->count;
    for (size_t row = 0; row < count; row++) {
        keys->fingerprints[row] = mix(keys->fingerprints[row] ^ seed);
    }
    if (!all_fit) {
        hash_rows_that_overflow(keys, width);
    }
}

static void fingerprint_hashed(kp_keys *keys) {
    uint64_t *restrict hashes = keys->fingerprints;
    const size_t count = keys->count;
    for (size_t row = 0; row < count; row++) {
        hashes[row] = keys->shape->seed;
    }
    for (size_t index = 0; index < keys->shape->part_count; index++) {
        const kp_column part = keys->parts.items[index];
        if (keys->shape->parts[index].kind == KP_KIND_FIXED) {
            for (size_t row = 0; row < count; row++) {
                hashes[row] = kp_column_is_null(&part, row)
                                  ? hash_null(hashes[row])
                                  : hash_number(hashes[row], part.numbers[row]);
            }
            continue;
        }
        for (size_t row = 0; row < count; row++) {
            const kp_text text = part.texts[row];
            hashes[row] = text.data == NULL
                              ? hash_null(hashes[row])
                              : XXH3_64bits_withSeed(text.data, text.size, hashes[row]);
        }
    }
    keys->lossy = true;
}

static bool can_pack(const kp_key_shape *shape) {
    bool can = shape->part_count > 0 && shape->part_count <= MOST_PACKED_PARTS;
    for (size_t index = 0; index < shape->part_count; index++) {
        can &= shape->parts[index].kind == KP_KIND_FIXED;
    }
    return can;
}

void kp_keys_fingerprint(kp_keys *keys) {
    if (can_pack(keys->shape)) {
        fingerprint_packed(keys);
    } else {
        fingerprint_hashed(keys);
    }
    if (keys->shape->dropped_bits > 0) {
        const uint64_t kept_bits = UINT64_MAX >> (keys->shape->dropped_bits - 1) >> 1;
        for (size_t row = 0; row < keys->count; row++) {
            keys->fingerprints[row] = mix(keys->fingerprints[row] & kept_bits);
        }
        keys->lossy = true;
    }
}

static kp_text part_bytes(const kp_keys *keys, size_t index, size_t row) {
    const kp_column *part = &keys->parts.items[index];
    if (keys->shape->parts[index].kind != KP_KIND_FIXED) {
        return part->texts[row];
    }
    return kp_column_is_null(part, row)
               ? (kp_text){0}
               : (kp_text){(const char *)&part->numbers[row], sizeof(int64_t)};
}

kp_text kp_keys_encode(kp_keys *keys, size_t row) {
    const kp_key_shape *shape = keys->shape;
    if (shape->part_count == 1 && shape->parts[0].kind != KP_KIND_BYTES) {
        /* One byte is no number, and this one is neither UTF-8 nor a nested value. */
        const kp_text bytes = part_bytes(keys, 0, row);
        return bytes.data != NULL ? bytes : (kp_text){"\xfe", 1};
    }
    keys->encoded.size = 0;
    for (size_t index = 0; index < shape->part_count; index++) {
        const kp_text bytes = part_bytes(keys, index, row);
        kp_item_add(&keys->encoded, bytes.data != NULL ? KP_ITEM_BYTES : KP_ITEM_NULL, bytes.data,
                    bytes.size);
    }
    return keys->encoded.failed ? (kp_text){0} : kp_buffer_text(&keys->encoded);
}

void kp_keys_free(kp_keys *keys) {
    free(keys->parts.items);
    kp_arena_free(&keys->arena);
    kp_buffer_free(&keys->encoded);
    kp_normalizer_free(&keys->normalizer);
}

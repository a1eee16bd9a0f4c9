/* The keys of a batch's rows: which rows count, their fingerprints, and their real bytes.
 *
 * Equal keys always have equal fingerprints. Keys that fit in 64 bits
 * go through a bijection, so unless kp_loss_is_possible the reverse holds too. */
#ifndef KP_KERNEL_KEYS_H
#define KP_KERNEL_KEYS_H

#include "base/vector.h"
#include "kernel/normalize.h"
#include "kernel/twins.h"
#include "model/check.h"
#include "value/batch.h"

typedef struct kp_key_part {
    size_t column; /* in the batch */
    kp_kind kind;
    bool is_real; /* its numbers are the bits of doubles */
} kp_key_part;

typedef struct kp_key_shape {
    const kp_key_part *parts;
    size_t part_count;
    unsigned normalize;
    kp_nulls nulls;
    bool compares_sets;
    bool is_ordered;   /* encoded keys sort as their values do, at some cost */
    bool is_estimated; /* text is never packed, nor NULL */
    uint64_t seed;
    unsigned dropped_bits; /* of each fingerprint: 0, but for tests that force collisions */
} kp_key_shape;

enum { KP_FEW_NUMBERS = 4 };

static inline bool kp_is_numbers(const kp_key_shape *shape, size_t most_parts) {
    bool is = shape->part_count > 0 && shape->part_count <= most_parts;
    for (size_t index = 0; is && index < shape->part_count; index++) {
        is = shape->parts[index].kind == KP_KIND_FIXED;
    }
    return is;
}

/* A key of one number packs NULL as this. It goes by the seed, since data does hold the obvious
 * choices beside NULLs. An estimate must stay what it has been. */
static inline int64_t kp_null_number(const kp_key_shape *shape) {
    return shape->is_estimated ? INT64_MIN : (int64_t)(shape->seed ^ UINT64_C(0x9e3779b97f4a7c15));
}

/* What the keys so far needed of their 64 bits. A packed key has two claimants, such as the two
 * parts of a pair, and nothing is lost while no bit is claimed by both. */
typedef struct kp_loss {
    uint64_t claims[2];
} kp_loss;

static inline void kp_loss_add(kp_loss *loss, kp_loss more) {
    loss->claims[0] |= more.claims[0];
    loss->claims[1] |= more.claims[1];
}

/* Whether different keys may have got the same fingerprint. */
static inline bool kp_loss_is_possible(kp_loss loss) {
    return (loss.claims[0] & loss.claims[1]) != 0;
}

/* One for each thread. A zeroed one is ready. */
typedef struct kp_keys {
    const kp_key_shape *shape;
    size_t count; /* the batch's rows */
    kp_mask kept; /* those that count */
    size_t kept_count;
    size_t end;                           /* no row from here on is kept */
    uint64_t fingerprints[KP_BATCH_ROWS]; /* by row; undefined for those not kept */

    bool is_condensed;               /* see kp_keys_condense */
    uint16_t weights[KP_BATCH_ROWS]; /* then, how many rows each kept one stands for */
    uint16_t leaders[KP_BATCH_ROWS]; /* and the first with its code */

    bool is_portion; /* other rows of the batch are loaded before or after these */
    bool has_rest;   /* after */

    kp_loss loss;    /* since zeroed */
    unsigned untidy; /* since zeroed: KP_NORMALIZE_ options that are off and would change a key */

    KP_VECTOR(kp_column) parts; /* normalized, for kept rows only; a NULL text has no `data` */
    kp_arena arena;
    kp_buffer encoded;
    kp_normalizer normalizer;
} kp_keys;

/* Runs the statement that follows for each kept `row`, in order. */
#define KP_EACH_KEPT(row, keys)                                                                    \
    for (size_t row##_first = 0, (row) = 0; row##_first < (keys)->end; row##_first += 64)          \
        for (uint64_t row##_rest = (keys)->kept.words[row##_first / 64];                           \
             row##_rest != 0 && ((row) = row##_first + (size_t)__builtin_ctzll(row##_rest), true); \
             row##_rest &= row##_rest - 1)

static inline size_t kp_key_weight(const kp_keys *keys, size_t row) {
    return keys->is_condensed ? keys->weights[row] : 1;
}

/* Those that the kept rows stand for. */
size_t kp_keys_rows(const kp_keys *keys);

/* May come before the load of a batch, and then before every load. Where the key's columns have few
 * dictionary codes, it leaves only the `firsts` rows of each code, of which the last stands for all
 * later ones too. */
void kp_keys_condense(kp_keys *keys, const kp_key_shape *shape, const kp_batch *batch,
                      size_t firsts, kp_mask *rows);

/* Takes the `rows` of a batch, less those that the NULL mode skips. False when out of memory. */
KP_MUST_CHECK bool kp_keys_load(kp_keys *keys, const kp_key_shape *shape, const kp_batch *batch,
                                const kp_mask *rows);

/* Likewise for the first of the `rest`, which it takes off; call it again while `has_rest`. Keys
 * that are normalized are copied, and so a batch of long ones is loaded in portions. */
KP_MUST_CHECK bool kp_keys_load_portion(kp_keys *keys, const kp_key_shape *shape,
                                        const kp_batch *batch, kp_mask *rest);

void kp_keys_fingerprint(kp_keys *keys);

/* As kp_twin_of, for a whole key. */
static inline size_t kp_key_twin(const kp_keys *keys, kp_twins *twins, size_t row) {
    if (keys->is_condensed && !keys->is_portion) {
        return keys->leaders[row];
    }
    const bool is_one_text =
        keys->shape->part_count == 1 && keys->shape->parts->kind != KP_KIND_FIXED;
    return is_one_text ? kp_twin_of(twins, keys->parts.items, row) : row;
}

/* The key of one number that has this fingerprint, given that no loss is possible. */
int64_t kp_keys_unpack(const kp_key_shape *shape, uint64_t fingerprint);

/* A number as bytes that sort as it does. */
uint64_t kp_key_in_order(const kp_key_part *part, int64_t number);

/* One byte is no number, and this one is neither UTF-8 nor a nested value. */
static inline kp_text kp_key_or_null(kp_text bytes) {
    return bytes.data != NULL ? bytes : (kp_text){"\xfe", 1};
}

kp_text kp_keys_encode_parts(kp_keys *keys, size_t row);

static inline bool kp_is_one_text(const kp_key_shape *shape) {
    return shape->part_count == 1 && shape->parts->kind == KP_KIND_TEXT;
}

/* Bytes that are equal exactly when the keys are, valid until the next call; no `data` when out
 * of memory. */
static inline kp_text kp_keys_encode(kp_keys *keys, size_t row) {
    return kp_is_one_text(keys->shape) ? kp_key_or_null(keys->parts.items->texts[row])
                                       : kp_keys_encode_parts(keys, row);
}

/* Takes the bytes of the first part off such a key, whose shape is not `is_ordered`. No `data` for
 * NULL. */
kp_text kp_key_take_part(const kp_key_shape *shape, kp_text *key);

void kp_keys_free(kp_keys *keys);

#endif

/* The estimator is the improved one of Otmar Ertl, "New cardinality estimation algorithms for
 * HyperLogLog sketches" (2017), which needs no bias tables and no change of method with size.
 *
 *     fingerprint:  | 17 bits: register | 47 bits: their leading zeros + 1 are the rank |
 *
 * A register holds the highest rank that it has seen, and 0 at first. */
#include "kernel/sketch.h"

#include "base/wide.h"

#include <math.h>

enum {
    REGISTERS = 1 << KP_SKETCH_BITS,
    RANK_BITS = 64 - KP_SKETCH_BITS,
    VALUE_SLOTS = KP_SKETCH_EXACT * 2,
};

struct kp_sketch_value {
    uint64_t fingerprint;
    kp_text key; /* no `data` in a free slot */
};

static bool prepare(kp_sketch *sketch) {
    if (sketch->registers == NULL) {
        sketch->registers = calloc(REGISTERS, 1);
        sketch->values = calloc(VALUE_SLOTS, sizeof *sketch->values);
    }
    return sketch->registers != NULL && (sketch->values != NULL || !kp_sketch_has_few(sketch));
}

static void give_up_values(kp_sketch *sketch) {
    free(sketch->values);
    sketch->values = NULL;
    sketch->value_count = KP_SKETCH_EXACT + 1;
    kp_arena_free(&sketch->arena);
}

static void give_up_bytes(kp_sketch *sketch) {
    for (size_t slot = 0; sketch->values != NULL && slot < VALUE_SLOTS; slot++) {
        kp_text *key = &sketch->values[slot].key;
        *key = key->data != NULL ? kp_text_of("") : *key;
    }
    sketch->lacks_bytes = true;
    kp_arena_free(&sketch->arena);
}

static bool add_value(kp_sketch *sketch, uint64_t fingerprint, kp_text key) {
    if (!sketch->lacks_bytes && sketch->most_bytes > 0 &&
        kp_arena_size(&sketch->arena) > sketch->most_bytes) {
        give_up_bytes(sketch);
    }
    key = sketch->lacks_bytes ? kp_text_of("") : key;
    for (size_t slot = fingerprint;; slot++) {
        struct kp_sketch_value *value = &sketch->values[slot % VALUE_SLOTS];
        if (value->fingerprint == fingerprint && kp_text_equal(value->key, key)) {
            return true;
        }
        if (value->key.data != NULL) {
            continue;
        }
        if (++sketch->value_count > KP_SKETCH_EXACT) {
            give_up_values(sketch);
            return true;
        }
        *value =
            (struct kp_sketch_value){fingerprint, {kp_arena_text(&sketch->arena, key), key.size}};
        return value->key.data != NULL;
    }
}

KP_WIDE static void raise_registers(uint8_t *restrict registers, const kp_keys *keys) {
    KP_EACH_KEPT (row, keys) {
        const uint64_t fingerprint = keys->fingerprints[row];
        const uint64_t rest = fingerprint << KP_SKETCH_BITS | (uint64_t)1 << (KP_SKETCH_BITS - 1);
        const uint8_t rank = (uint8_t)(__builtin_clzll(rest) + 1);
        if (__builtin_expect(rank > registers[fingerprint >> RANK_BITS], 0)) {
            registers[fingerprint >> RANK_BITS] = rank;
        }
    }
}

bool kp_sketch_add(kp_sketch *sketch, kp_keys *keys) {
    if (!prepare(sketch)) {
        return false;
    }
    kp_keys_fingerprint(keys);
    sketch->rows += kp_keys_rows(keys);
    raise_registers(sketch->registers, keys);
    kp_twins twins = {0};
    KP_EACH_KEPT (row, keys) {
        if (sketch->values == NULL) {
            return true;
        }
        if (kp_key_twin(keys, &twins, row) == row) {
            const kp_text key = kp_keys_encode(keys, row);
            if (key.data == NULL || !add_value(sketch, keys->fingerprints[row], key)) {
                return false;
            }
        }
    }
    return true;
}

bool kp_sketch_merge(kp_sketch *sketch, const kp_sketch *other) {
    if (other->rows == 0) {
        return true;
    }
    if (!prepare(sketch)) {
        return false;
    }
    sketch->rows += other->rows;
    for (size_t index = 0; index < REGISTERS; index++) {
        sketch->registers[index] = KP_MAX(sketch->registers[index], other->registers[index]);
    }
    if (other->values == NULL) {
        give_up_values(sketch);
        return true;
    }
    if (other->lacks_bytes) {
        give_up_bytes(sketch);
    }
    for (size_t slot = 0; slot < VALUE_SLOTS && sketch->values != NULL; slot++) {
        const struct kp_sketch_value *value = &other->values[slot];
        if (value->key.data != NULL && !add_value(sketch, value->fingerprint, value->key)) {
            return false;
        }
    }
    return true;
}

/* The paper's sigma, which corrects for the share of registers that are still empty. */
static double sigma(double share) {
    double sum = share;
    double weight = 1;
    double previous = -1;
    while (sum != previous) {
        previous = sum;
        share *= share;
        sum += share * weight;
        weight *= 2;
    }
    return sum;
}

/* The paper's tau is left out: it matters only near 2^64 keys. */
static double estimate(const uint8_t *registers) {
    uint32_t with_rank[RANK_BITS + 2] = {0};
    for (size_t index = 0; index < REGISTERS; index++) {
        with_rank[registers[index]]++;
    }
    double sum = 0;
    for (size_t rank = RANK_BITS + 1; rank > 0; rank--) {
        sum = (sum + with_rank[rank]) / 2;
    }
    sum += REGISTERS * sigma((double)with_rank[0] / REGISTERS);
    return (double)REGISTERS * REGISTERS / (2 * M_LN2 * sum);
}

uint64_t kp_sketch_count(const kp_sketch *sketch) {
    if (kp_sketch_has_few(sketch)) {
        return sketch->value_count;
    }
    const double least = KP_SKETCH_EXACT + 1;
    return (uint64_t)fmin(fmax(round(estimate(sketch->registers)), least), (double)sketch->rows);
}

void kp_sketch_free(kp_sketch *sketch) {
    free(sketch->registers);
    free(sketch->values);
    kp_arena_free(&sketch->arena);
    *sketch = (kp_sketch){0};
}

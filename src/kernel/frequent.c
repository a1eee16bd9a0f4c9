#include "kernel/frequent.h"

#include "base/wide.h"

enum { SLOTS = 512, LONGEST_KEY = 88, LEAST_HITS = 16, REST = 63 };

/* New keys are let in only from the first rows of some batches, since each must be copied. */
enum { LEARNT_ROWS = 256, BATCHES_A_LESSON = 16 };

typedef struct slot {
    uint64_t passed;       /* rows that went the usual way */
    kp_row_id last_passed; /* the highest of those */
    uint64_t counted;
    kp_row_id last_counted;
    bool is_used;
    uint32_t size;
    char key[LONGEST_KEY];
} slot;

typedef struct kp_frequent_table {
    uint64_t fingerprints[SLOTS];
    slot slots[SLOTS];
} table;

/* Encoding such a key may copy it. */
static bool has_long_text(const kp_keys *keys, size_t row) {
    bool has = false;
    for (size_t part = 0; part < keys->shape->part_count; part++) {
        has |= keys->shape->parts[part].kind != KP_KIND_FIXED &&
               keys->parts.items[part].texts[row].size > LONGEST_KEY;
    }
    return has;
}

/* A key that has a count is never pushed out. */
static void learn(table *known, kp_keys *keys, size_t row) {
    const uint64_t fingerprint = keys->fingerprints[row];
    slot *own = &known->slots[fingerprint % SLOTS];
    if (own->counted > 0 || has_long_text(keys, row) ||
        (own->is_used && known->fingerprints[fingerprint % SLOTS] == fingerprint)) {
        return;
    }
    const kp_text key = kp_keys_encode(keys, row);
    if (key.data != NULL && key.size <= LONGEST_KEY) {
        known->fingerprints[fingerprint % SLOTS] = fingerprint;
        own->passed = 0;
        own->last_passed = 0;
        own->size = (uint32_t)key.size;
        own->is_used = true;
        memcpy(own->key, key.data, key.size);
    }
}

KP_WIDE static uint64_t find_known(const table *known, const uint64_t *fingerprints) {
    uint64_t found = 0;
#pragma GCC unroll 8
    for (size_t bit = 64; bit-- > 0;) {
        found = 2 * found + (known->fingerprints[fingerprints[bit] % SLOTS] == fingerprints[bit]);
    }
    return found;
}

/* NULL unless the table has the row's key. */
static inline slot *slot_of(table *known, kp_keys *keys, size_t row, bool is_lossless) {
    const uint64_t fingerprint = keys->fingerprints[row];
    slot *own = &known->slots[fingerprint % SLOTS];
    return own->is_used && known->fingerprints[fingerprint % SLOTS] == fingerprint &&
                   (is_lossless ||
                    kp_text_equal(kp_keys_encode(keys, row), (kp_text){own->key, own->size}))
               ? own
               : NULL;
}

static inline bool is_late(const kp_frequent *frequent, const slot *own, kp_row_id row) {
    return own->passed >= KP_MAX(frequent->row_limit, 2) && row > own->last_passed;
}

/* The NULLs of a single column are one key, and their bits count them with no look at a row. */
static size_t take_nulls(kp_frequent *frequent, kp_keys *keys, const kp_batch *batch,
                         bool is_lossless) {
    const uint64_t *valid = keys->parts.items[0].valid;
    slot *own = NULL;
    size_t taken = 0;
    for (size_t word = 0; word * 64 < keys->end; word++) {
        const uint64_t nulls = keys->kept.words[word] & ~valid[word];
        if (nulls == 0) {
            continue;
        }
        const size_t first = word * 64 + (size_t)__builtin_ctzll(nulls);
        if (own == NULL && ((own = slot_of(frequent->table, keys, first, is_lossless)) == NULL ||
                            !is_late(frequent, own, kp_batch_row(batch, first)))) {
            return 0;
        }
        const size_t count = (size_t)__builtin_popcountll(nulls);
        own->counted += count;
        own->last_counted = kp_batch_row(batch, first);
        keys->kept.words[word] &= ~nulls;
        taken += count;
    }
    return taken;
}

static size_t take_known(kp_frequent *frequent, kp_keys *keys, const kp_batch *batch,
                         bool is_lossless) {
    table *known = frequent->table;
    const bool learns = frequent->batches++ % BATCHES_A_LESSON == 0;
    for (size_t row = 0; learns && row < KP_MIN(keys->count, LEARNT_ROWS); row++) {
        if (kp_mask_has(&keys->kept, row)) {
            learn(known, keys, row);
        }
    }
    size_t hits = 0;
    for (size_t word = 0; word * 64 < keys->count; word++) {
        for (uint64_t rest =
                 keys->kept.words[word] & find_known(known, keys->fingerprints + word * 64);
             rest != 0; rest &= rest - 1) {
            const size_t row = word * 64 + (size_t)__builtin_ctzll(rest);
            const kp_row_id id = kp_batch_row(batch, row);
            slot *own = slot_of(known, keys, row, is_lossless);
            if (own != NULL && is_late(frequent, own, id)) {
                own->counted++;
                own->last_counted = id;
                kp_mask_remove(&keys->kept, row);
                hits++;
            } else if (own != NULL) {
                own->passed++;
                own->last_passed = KP_MAX(own->last_passed, id);
            }
        }
    }
    if (hits < LEAST_HITS) {
        frequent->resting = REST;
        frequent->batches = 0;
    }
    return hits;
}

bool kp_frequent_take(kp_frequent *frequent, kp_keys *keys, const kp_batch *batch,
                      bool is_lossless) {
    if (frequent->table == NULL && (frequent->table = calloc(1, sizeof(table))) == NULL) {
        return false;
    }
    size_t taken = keys->shape->part_count == 1 && keys->parts.items[0].valid != NULL
                       ? take_nulls(frequent, keys, batch, is_lossless)
                       : 0;
    if (frequent->resting > 0) {
        frequent->resting--;
    } else {
        taken += take_known(frequent, keys, batch, is_lossless);
    }
    frequent->counted += taken;
    keys->kept_count -= taken;
    return true;
}

uint64_t kp_frequent_count(const kp_frequent *frequent, uint64_t fingerprint) {
    const table *known = frequent->table;
    return frequent->counted > 0 && known->fingerprints[fingerprint % SLOTS] == fingerprint
               ? known->slots[fingerprint % SLOTS].counted
               : 0;
}

bool kp_frequent_hand_over(const kp_frequent *frequent, kp_candidates *candidates) {
    bool added = true;
    for (size_t index = 0; added && frequent->counted > 0 && index < SLOTS; index++) {
        const slot *own = &frequent->table->slots[index];
        added =
            own->counted == 0 || kp_candidates_add(candidates, frequent->table->fingerprints[index],
                                                   (kp_text){own->key, own->size},
                                                   own->last_counted, own->counted, KP_NO_ROW);
    }
    return added;
}

void kp_frequent_free(kp_frequent *frequent) {
    free(frequent->table);
    frequent->table = NULL;
}

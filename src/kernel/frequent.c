#include "kernel/frequent.h"

enum { SLOTS = 512, LONGEST_KEY = 84, TRIAL_WORDS = 4, LEAST_TRIAL_HITS = 24, REST = 63 };

typedef struct kp_frequent_key {
    uint64_t fingerprint;
    uint64_t passed;       /* rows that went the usual way; 0 in a free slot */
    kp_row_id last_passed; /* the highest of those */
    uint64_t counted;
    kp_row_id last_counted;
    uint32_t size;
    char key[LONGEST_KEY];
} slot;

/* Encoding such a key may copy it. */
static bool has_long_text(const kp_keys *keys, size_t row) {
    bool has = false;
    for (size_t part = 0; part < keys->shape->part_count; part++) {
        has |= keys->shape->parts[part].kind != KP_KIND_FIXED &&
               keys->parts.items[part].texts[row].size > LONGEST_KEY;
    }
    return has;
}

/* Notes a row that is not counted. A key that has a count is never pushed out. */
static void pass(slot *own, bool is_match, kp_keys *keys, size_t row, kp_row_id id) {
    if (is_match) {
        own->passed++;
        own->last_passed = KP_MAX(own->last_passed, id);
    } else if (own->counted == 0 && !has_long_text(keys, row)) {
        const kp_text key = kp_keys_encode(keys, row);
        if (key.data != NULL && key.size <= LONGEST_KEY) {
            own->fingerprint = keys->fingerprints[row];
            own->passed = 1;
            own->last_passed = id;
            own->size = (uint32_t)key.size;
            memcpy(own->key, key.data, key.size);
        }
    }
}

bool kp_frequent_take(kp_frequent *frequent, kp_keys *keys, const kp_batch *batch,
                      bool is_lossless) {
    if (frequent->resting > 0) {
        frequent->resting--;
        return true;
    }
    if (frequent->slots == NULL && (frequent->slots = calloc(SLOTS, sizeof(slot))) == NULL) {
        return false;
    }
    slot *slots = frequent->slots;
    const uint64_t enough = KP_MAX(frequent->row_limit, 2);
    size_t hits = 0;
    for (size_t word = 0; word * 64 < keys->count; word++) {
        uint64_t counted = 0;
        for (uint64_t rest = keys->kept.words[word]; rest != 0; rest &= rest - 1) {
            const size_t row = word * 64 + (size_t)__builtin_ctzll(rest);
            const kp_row_id id = kp_batch_row(batch, row);
            slot *own = &slots[keys->fingerprints[row] % SLOTS];
            const bool is_match = own->fingerprint == keys->fingerprints[row] && own->passed > 0 &&
                                  (is_lossless || kp_text_equal(kp_keys_encode(keys, row),
                                                                (kp_text){own->key, own->size}));
            if (is_match && own->passed >= enough && id > own->last_passed) {
                own->counted++;
                own->last_counted = id;
                counted |= rest & -rest;
            } else {
                pass(own, is_match, keys, row, id);
            }
        }
        keys->kept.words[word] &= ~counted;
        hits += (size_t)__builtin_popcountll(counted);
        if (word + 1 == TRIAL_WORDS && hits < LEAST_TRIAL_HITS) {
            frequent->resting = REST;
            break;
        }
    }
    frequent->counted += hits;
    keys->kept_count -= hits;
    return true;
}

bool kp_frequent_hand_over(const kp_frequent *frequent, kp_candidates *candidates) {
    bool added = true;
    for (size_t index = 0; added && frequent->counted > 0 && index < SLOTS; index++) {
        const slot *own = &frequent->slots[index];
        added = kp_candidates_add_late(candidates, (kp_text){own->key, own->size},
                                       own->last_counted, own->counted);
    }
    return added;
}

void kp_frequent_free(kp_frequent *frequent) {
    free(frequent->slots);
    frequent->slots = NULL;
}

#include "base/text_index.h"

#include "base/random.h"
#include "base/vector.h"

#include <xxhash.h>

typedef struct kp_text_slot {
    kp_text text; /* NULL while the slot is free */
    size_t number;
    uint64_t hash;
} slot;

static uint64_t hash_address(kp_text text, uint64_t seed) {
    return XXH3_64bits_withSeed(&text, sizeof text, seed);
}

static bool is_same_address(kp_text a, kp_text b) {
    return a.data == b.data && a.size == b.size;
}

const kp_collation kp_address_collation = {hash_address, is_same_address};

static uint64_t hash_of(const kp_text_index *index, kp_text text) {
    return index->collation != NULL ? index->collation->hash(text, index->seed)
                                    : XXH3_64bits_withSeed(text.data, text.size, index->seed);
}

static slot *slot_of(const kp_text_index *index, kp_text text, uint64_t hash) {
    bool (*const equal)(kp_text, kp_text) =
        index->collation != NULL ? index->collation->equal : kp_text_equal;
    for (size_t at = hash;; at++) {
        slot *next = &index->slots[at & (index->slot_count - 1)];
        if (next->text.data == NULL || (next->hash == hash && equal(next->text, text))) {
            return next;
        }
    }
}

static bool grow(kp_text_index *index) {
    kp_text_index grown = *index;
    grown.slot_count = KP_MAX(2 * index->slot_count, 8);
    grown.slots = calloc(grown.slot_count, sizeof *grown.slots);
    if (grown.slots == NULL) {
        return false;
    }
    grown.seed = index->slot_count > 0 ? index->seed : kp_random();
    for (size_t at = 0; at < index->slot_count; at++) {
        const slot *old = &index->slots[at];
        if (old->text.data != NULL) {
            *slot_of(&grown, old->text, old->hash) = *old;
        }
    }
    free(index->slots);
    *index = grown;
    return true;
}

static kp_text or_empty(kp_text text) {
    return text.data != NULL ? text : kp_text_of("");
}

size_t kp_text_index_find(const kp_text_index *index, kp_text text) {
    if (index->count == 0) {
        return KP_NOT_INDEXED;
    }
    text = or_empty(text);
    const slot *found = slot_of(index, text, hash_of(index, text));
    return found->text.data != NULL ? found->number : KP_NOT_INDEXED;
}

size_t *kp_text_index_at(kp_text_index *index, kp_text text) {
    if (index->count >= index->slot_count / 4 * 3 && !grow(index)) {
        return NULL;
    }
    text = or_empty(text);
    const uint64_t hash = hash_of(index, text);
    slot *found = slot_of(index, text, hash);
    if (found->text.data == NULL) {
        *found = (slot){text, KP_NOT_INDEXED, hash};
        index->count++;
    }
    return &found->number;
}

bool kp_text_index_add(kp_text_index *index, kp_text text, size_t number) {
    size_t *known = kp_text_index_at(index, text);
    if (known != NULL && *known == KP_NOT_INDEXED) {
        *known = number;
    }
    return known != NULL;
}

void kp_text_index_free(kp_text_index *index) {
    free(index->slots);
    *index = (kp_text_index){.collation = index->collation};
}

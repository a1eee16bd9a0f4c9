#include "kernel/candidates.h"

enum { FIRST_BLOCK = 512, LARGEST_BLOCK = 32 << 10, RECENT_KEYS = 1 << 12, FIRST_SLOTS = 256 };

typedef struct candidate {
    uint64_t fingerprint;
    kp_row_id row;
    uint32_t size;
    uint32_t count; /* this row, and later ones with its key that are too late to be shown */
    char key[];
} candidate;

struct kp_candidate_block {
    struct kp_candidate_block *older;
    size_t used;
    size_t size;
    alignas(candidate) char bytes[];
};

/* Lets a frequent key be counted rather than stored, so that it takes little memory. */
struct kp_recent_key {
    uint64_t fingerprint;
    candidate *latest; /* the highest row of those stored */
    size_t stored;
};

static size_t stored_size(size_t key_size) {
    return sizeof(candidate) + key_size + -key_size % alignof(candidate);
}

static kp_text key_of(const candidate *stored) {
    return (kp_text){stored->key, stored->size};
}

static candidate *store(kp_candidates *candidates, uint64_t fingerprint, kp_row_id row,
                        kp_text key) {
    struct kp_candidate_block **newest = &candidates->blocks[kp_partition_of(fingerprint)];
    struct kp_candidate_block *block = *newest;
    const size_t size = stored_size(key.size);
    if (block == NULL || block->size - block->used < size) {
        const size_t usual = block == NULL ? FIRST_BLOCK : KP_MIN(block->size * 2, LARGEST_BLOCK);
        block = kp_arena_aligned(&candidates->arena, sizeof *block + KP_MAX(usual, size));
        if (block == NULL) {
            return NULL;
        }
        *block = (struct kp_candidate_block){.older = *newest, .size = KP_MAX(usual, size)};
        *newest = block;
    }
    candidate *stored = (candidate *)(block->bytes + block->used);
    block->used += size;
    *stored = (candidate){fingerprint, row, (uint32_t)key.size, 1};
    memcpy(stored->key, key.data, key.size);
    __builtin_prefetch(block->bytes + block->used + 64, 1);
    return stored;
}

static bool add_row(kp_candidates *candidates, uint64_t fingerprint, kp_row_id row, kp_text key) {
    struct kp_recent_key *recent = &candidates->recent[fingerprint % RECENT_KEYS];
    const bool continues = recent->fingerprint == fingerprint && recent->latest != NULL &&
                           recent->latest->row < row && kp_text_equal(key_of(recent->latest), key);
    if (continues && recent->stored >= candidates->row_limit &&
        recent->latest->count < UINT32_MAX) {
        recent->latest->count++;
        return true;
    }
    candidate *stored = store(candidates, fingerprint, row, key);
    *recent = (struct kp_recent_key){fingerprint, stored, continues ? recent->stored + 1 : 1};
    return stored != NULL;
}

bool kp_candidates_add(kp_candidates *candidates, kp_keys *keys, const kp_batch *batch) {
    if (candidates->recent == NULL) {
        candidates->recent = KP_NEW(&candidates->arena, struct kp_recent_key, RECENT_KEYS);
    }
    bool added = candidates->recent != NULL;
    for (size_t row = 0; added && row < batch->count; row++) {
        if (kp_mask_has(&keys->kept, row)) {
            const kp_text key = kp_keys_encode(keys, row);
            added = key.data != NULL && key.size <= UINT32_MAX &&
                    add_row(candidates, keys->fingerprints[row], kp_batch_row(batch, row), key);
        }
    }
    return added;
}

void kp_candidates_free(kp_candidates *candidates) {
    kp_arena_free(&candidates->arena);
    *candidates = (kp_candidates){0};
}

struct kp_key_group {
    uint64_t fingerprint;
    const candidate *example;
    uint64_t count;
    kp_row_id first_row;
    size_t last_member; /* from 1 */
};

struct kp_member {
    kp_row_id row;
    size_t previous; /* in its group, from 1; 0 for none */
};

/* The key's slot, or the free one where it belongs. A slot holds a place in `keys`, from 1. */
static inline size_t *find_slot(const kp_grouping *grouping, uint64_t fingerprint,
                                const candidate *sought) {
    for (size_t at = fingerprint;; at++) {
        size_t *slot = &grouping->slots.items[at & (grouping->slots.count - 1)];
        if (*slot == 0) {
            return slot;
        }
        const struct kp_key_group *group = &grouping->keys.items[*slot - 1];
        if (group->fingerprint == fingerprint &&
            kp_text_equal(key_of(group->example), key_of(sought))) {
            return slot;
        }
    }
}

static bool grow_slots(kp_grouping *grouping) {
    const size_t count = KP_MAX(grouping->slots.count * 2, (size_t)FIRST_SLOTS);
    if (!KP_RESERVE(grouping->slots, count)) {
        return false;
    }
    grouping->slots.count = count;
    memset(grouping->slots.items, 0, count * sizeof(size_t));
    for (size_t index = 0; index < grouping->keys.count; index++) {
        const struct kp_key_group *group = &grouping->keys.items[index];
        *find_slot(grouping, group->fingerprint, group->example) = index + 1;
    }
    return true;
}

static bool group_candidate(kp_grouping *grouping, const candidate *next) {
    if (grouping->keys.count * 3 >= grouping->slots.count && !grow_slots(grouping)) {
        return false;
    }
    size_t *slot = find_slot(grouping, next->fingerprint, next);
    if (*slot == 0) {
        if (!KP_PUSH(grouping->keys,
                     (struct kp_key_group){next->fingerprint, next, 0, next->row, 0})) {
            return false;
        }
        *slot = grouping->keys.count;
    }
    struct kp_key_group *group = &grouping->keys.items[*slot - 1];
    group->count += next->count;
    group->first_row = KP_MIN(group->first_row, next->row);
    if (grouping->first_rows.limit > 0) {
        if (!KP_PUSH(grouping->members, (struct kp_member){next->row, group->last_member})) {
            return false;
        }
        group->last_member = grouping->members.count;
    }
    return true;
}

bool kp_grouping_add(kp_grouping *grouping, const kp_candidates *candidates, size_t partition) {
    for (const struct kp_candidate_block *block = candidates->blocks[partition]; block != NULL;
         block = block->older) {
        for (size_t at = 0; at < block->used;) {
            const candidate *next = (const candidate *)(block->bytes + at);
            if (!group_candidate(grouping, next)) {
                return false;
            }
            at += stored_size(next->size);
        }
    }
    return true;
}

static bool report_group(kp_grouping *grouping, const struct kp_key_group *group) {
    kp_found_group found = {
        .count = group->count, .first_row = group->first_row, .fingerprint = group->fingerprint};
    if (grouping->orders_by_key) {
        found.key = key_of(group->example);
    }
    if (!kp_found_groups_count(grouping->groups, &found)) {
        return true;
    }
    kp_first_rows *first = &grouping->first_rows;
    kp_first_rows_clear(first);
    for (size_t member = group->last_member; member != 0;
         member = grouping->members.items[member - 1].previous) {
        if (!kp_first_rows_add(first, grouping->members.items[member - 1].row)) {
            return false;
        }
    }
    kp_first_rows_settle(first);
    found.rows = first->rows.items;
    found.row_count = first->rows.count;
    return kp_found_groups_keep(grouping->groups, found);
}

bool kp_grouping_flush(kp_grouping *grouping) {
    for (size_t index = 0; index < grouping->keys.count; index++) {
        const struct kp_key_group *group = &grouping->keys.items[index];
        if (group->count > 1 && !report_group(grouping, group)) {
            return false;
        }
    }
    if (grouping->keys.count > 0) {
        memset(grouping->slots.items, 0, grouping->slots.count * sizeof(size_t));
    }
    grouping->keys.count = 0;
    grouping->members.count = 0;
    return true;
}

void kp_grouping_free(kp_grouping *grouping) {
    free(grouping->first_rows.rows.items);
    free(grouping->keys.items);
    free(grouping->members.items);
    free(grouping->slots.items);
}

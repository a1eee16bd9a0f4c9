/* A hash table of one partition's keys, filled from every thread's finished candidates, reported,
 * and emptied for the next pass.
 *
 * Invariants: keys are equal only if their bytes are. Equal keys share a fingerprint, and so a
 * pass. The table is about a third full at most, so a probe ends. A key read from disk is copied
 * before `loaded` is used again.
 *
 * Threading: the candidates are only read, so threads may take different partitions at once. */
#include "kernel/grouping.h"

enum { FIRST_SLOTS = 256, LEAST_PASS = 1 << 20, PASS_SHIFT = 32, COST_OF_GROUPING = 3 };

/* A partition that is too large to group at once is gone through several times, each for a share of
 * its fingerprints. */
typedef struct pass {
    size_t partition;
    uint64_t number;
    uint64_t mask;
} pass;

struct kp_key_group {
    uint64_t fingerprint;
    const kp_candidate *example;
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
                                const kp_candidate *sought) {
    for (size_t at = fingerprint;; at++) {
        size_t *slot = &grouping->slots.items[at & (grouping->slots.count - 1)];
        if (*slot == 0) {
            return slot;
        }
        const struct kp_key_group *group = &grouping->keys.items[*slot - 1];
        if (group->fingerprint == fingerprint &&
            kp_text_equal(kp_candidate_key(group->example), kp_candidate_key(sought))) {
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

static const kp_candidate *copy_of(const kp_candidate *candidate, kp_arena *arena) {
    void *copy = kp_arena_aligned(arena, sizeof *candidate + candidate->size);
    return copy != NULL ? memcpy(copy, candidate, sizeof *candidate + candidate->size) : NULL;
}

static bool group_candidate(kp_grouping *grouping, const kp_candidate *next, bool will_stay) {
    if (grouping->keys.count * 3 >= grouping->slots.count && !grow_slots(grouping)) {
        return false;
    }
    size_t *slot = find_slot(grouping, next->fingerprint, next);
    if (*slot == 0) {
        const kp_candidate *example = will_stay ? next : copy_of(next, &grouping->copies);
        if (example == NULL ||
            !KP_PUSH(grouping->keys,
                     (struct kp_key_group){next->fingerprint, example, 0, next->row, 0})) {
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

static bool group_all(kp_grouping *grouping, pass current, kp_text stored, bool will_stay) {
    bool grouped = true;
    for (size_t at = 0; grouped && at < stored.size;) {
        const kp_candidate *next = (const kp_candidate *)(stored.data + at);
        grouped = (next->fingerprint >> PASS_SHIFT & current.mask) != current.number ||
                  group_candidate(grouping, next, will_stay);
        at += kp_candidate_size(next->size);
    }
    return grouped;
}

static bool group_store(kp_grouping *grouping, const kp_candidates *store, pass current) {
    bool grouped = true;
    for (const kp_candidate_block *block = store->blocks[current.partition];
         grouped && block != NULL; block = block->older) {
        grouped = group_all(grouping, current, (kp_text){block->bytes, block->used}, true);
    }
    for (size_t index = 0; grouped && index < store->segments.count; index++) {
        const uint64_t *offsets = store->segments.items[index].offsets + current.partition;
        const size_t size = offsets[1] - offsets[0];
        grouped = kp_buffer_reserve(&grouping->loaded, size) &&
                  kp_spill_read(store->budget, offsets[0], grouping->loaded.data, size) &&
                  group_all(grouping, current, (kp_text){grouping->loaded.data, size}, false);
    }
    return grouped;
}

static bool report_group(kp_grouping *grouping, const struct kp_key_group *group) {
    kp_found_group found = {
        .count = group->count, .first_row = group->first_row, .fingerprint = group->fingerprint};
    if (grouping->orders_by_key) {
        found.key = kp_candidate_key(group->example);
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

static bool report_all(kp_grouping *grouping) {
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
    kp_arena_reset(&grouping->copies);
    return true;
}

bool kp_grouping_run(kp_grouping *grouping, size_t partition) {
    uint64_t spilled = 0;
    for (size_t number = 0; number < grouping->store_count; number++) {
        const kp_candidates *store = grouping->stores[number];
        for (size_t index = 0; index < store->segments.count; index++) {
            const uint64_t *offsets = store->segments.items[index].offsets + partition;
            spilled += offsets[1] - offsets[0];
        }
    }
    const size_t allowed = KP_MAX(grouping->stores[0]->budget.bytes, (size_t)LEAST_PASS);
    pass current = {.partition = partition};
    while (spilled * COST_OF_GROUPING / (current.mask + 1) > allowed) {
        current.mask = current.mask * 2 + 1;
    }
    bool grouped = true;
    for (; grouped && current.number <= current.mask; current.number++) {
        for (size_t number = 0; grouped && number < grouping->store_count; number++) {
            grouped = group_store(grouping, grouping->stores[number], current);
        }
        grouped = grouped && report_all(grouping);
    }
    return grouped;
}

void kp_grouping_free(kp_grouping *grouping) {
    free(grouping->first_rows.rows.items);
    free(grouping->keys.items);
    free(grouping->members.items);
    free(grouping->slots.items);
    kp_buffer_free(&grouping->loaded);
    kp_arena_free(&grouping->copies);
}

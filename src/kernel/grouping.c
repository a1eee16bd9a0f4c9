#include "kernel/grouping.h"

enum { LEAST_PASS = 1 << 20, COST_OF_GROUPING = 3 };

/* A partition that is too large to group at once is gone through several times, each for a share of
 * its fingerprints. */
typedef struct pass {
    size_t partition;
    uint64_t number;
    uint64_t mask;
} pass;

static bool group_candidate(kp_key_table *table, const kp_candidate *next) {
    kp_key_entry *entry = kp_key_table_find(table, next->fingerprint, kp_candidate_key(next));
    entry = entry != NULL ? entry
                          : kp_key_table_insert(table, next->fingerprint, kp_candidate_key(next));
    return entry != NULL && kp_key_table_count(table, entry, next->row, next->count);
}

static bool group_all(kp_grouping *grouping, pass current, kp_text stored) {
    bool grouped = true;
    for (size_t at = 0; grouped && at < stored.size;) {
        const kp_candidate *next = (const kp_candidate *)(stored.data + at);
        grouped = (next->fingerprint & current.mask) != current.number ||
                  group_candidate(&grouping->table, next);
        at += kp_candidate_size(next->size);
    }
    return grouped;
}

static bool group_store(kp_grouping *grouping, const kp_candidates *store, pass current) {
    bool grouped = true;
    for (const kp_candidate_block *block = store->blocks[current.partition];
         grouped && block != NULL; block = block->older) {
        grouped = group_all(grouping, current, (kp_text){block->bytes, block->used});
    }
    for (size_t index = 0; grouped && index < store->segments.count; index++) {
        const uint64_t *offsets = store->segments.items[index].offsets + current.partition;
        const size_t size = offsets[1] - offsets[0];
        grouped = kp_buffer_reserve(&grouping->loaded, size) &&
                  kp_spill_read(store->budget, offsets[0], grouping->loaded.data, size) &&
                  group_all(grouping, current, (kp_text){grouping->loaded.data, size});
    }
    return grouped;
}

bool kp_grouping_run(kp_grouping *grouping, size_t partition) {
    grouping->table.shared_bits = KP_PARTITION_BITS;
    grouping->table.row_limit = grouping->stores[0]->row_limit;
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
        grouped = grouped &&
                  kp_key_table_report(&grouping->table, grouping->orders_by_key, grouping->groups);
    }
    return grouped;
}

void kp_grouping_free(kp_grouping *grouping) {
    kp_key_table_free(&grouping->table);
    kp_buffer_free(&grouping->loaded);
}

#include "kernel/grouping.h"

enum { LEAST_PASS = 1 << 20, COST_OF_GROUPING = 3 };

/* A partition that is too large to group at once is gone through several times, each for a share of
 * its fingerprints. */
typedef struct pass {
    kp_key_table *table;
    uint64_t number;
    uint64_t mask;
} pass;

static bool group(void *context, const kp_candidate *candidates, size_t count) {
    const pass *current = context;
    if (current->mask == 0) {
        return kp_key_table_add(current->table, candidates, count);
    }
    bool added = true;
    for (const kp_candidate *next = candidates; added && next < candidates + count; next++) {
        added = (next->fingerprint & current->mask) != current->number ||
                kp_key_table_add(current->table, next, 1);
    }
    return added;
}

bool kp_grouping_run(kp_grouping *grouping, size_t partition) {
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
    pass current = {.table = &grouping->table};
    while (spilled * COST_OF_GROUPING / (current.mask + 1) > allowed) {
        current.mask = current.mask * 2 + 1;
    }
    bool grouped = true;
    for (; grouped && current.number <= current.mask; current.number++) {
        for (size_t number = 0; grouped && number < grouping->store_count; number++) {
            grouped = kp_candidates_each(grouping->stores[number], partition, &grouping->loaded,
                                         group, &current);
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

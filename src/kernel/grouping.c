#include "kernel/grouping.h"

enum { LEAST_PASS = 1 << 20, COST_OF_GROUPING = 3 };

kp_pass kp_first_pass(const kp_candidates *const *stores, size_t store_count, size_t partition) {
    uint64_t spilled = 0;
    for (size_t number = 0; number < store_count; number++) {
        const kp_candidates *store = stores[number];
        for (size_t index = 0; index < store->segments.count; index++) {
            const uint64_t *offsets = store->segments.items[index].offsets + partition;
            spilled += offsets[1] - offsets[0];
        }
    }
    const size_t allowed = KP_MAX(stores[0]->budget.bytes, (size_t)LEAST_PASS);
    kp_pass pass = {.partition = partition};
    while (spilled * COST_OF_GROUPING / (pass.mask + 1) > allowed) {
        pass.mask = pass.mask * 2 + 1;
    }
    return pass;
}

typedef struct share {
    kp_pass pass;
    kp_candidates_fn visit;
    void *context;
} share;

static bool visit_share(void *context, const kp_candidate *candidates, size_t count) {
    const share *own = context;
    bool visited = true;
    for (const kp_candidate *next = candidates; visited && next < candidates + count; next++) {
        visited = (next->fingerprint & own->pass.mask) != own->pass.number ||
                  own->visit(own->context, next, 1);
    }
    return visited;
}

bool kp_pass_each(kp_pass pass, const kp_candidates *const *stores, size_t store_count,
                  kp_buffer *loaded, kp_candidates_fn visit, void *context) {
    share own = {pass, visit, context};
    bool visited = true;
    for (size_t number = 0; visited && number < store_count; number++) {
        visited = kp_candidates_each(stores[number], pass.partition, loaded,
                                     pass.mask == 0 ? visit : visit_share,
                                     pass.mask == 0 ? context : &own);
    }
    return visited;
}

static bool group(void *table, const kp_candidate *candidates, size_t count) {
    return kp_key_table_add(table, candidates, count);
}

bool kp_grouping_run(kp_grouping *grouping, size_t partition) {
    grouping->table.row_limit = grouping->stores[0]->row_limit;
    bool grouped = true;
    for (kp_pass pass = kp_first_pass(grouping->stores, grouping->store_count, partition);
         grouped && pass.number <= pass.mask; pass.number++) {
        grouped = kp_pass_each(pass, grouping->stores, grouping->store_count, &grouping->loaded,
                               group, &grouping->table) &&
                  kp_key_table_report(&grouping->table, grouping->orders_by_key, grouping->groups);
    }
    return grouped;
}

void kp_grouping_free(kp_grouping *grouping) {
    kp_key_table_free(&grouping->table);
    kp_buffer_free(&grouping->loaded);
}

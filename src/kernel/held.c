#include "kernel/held.h"

/* Past the cache, filing rows by partition is quicker than looking them up. */
enum { LARGEST_TABLE = 8 << 20, SHARE_OF_BUDGET = 4, LEAST_ROWS_A_KEY = 2 };

static bool hand_on(void *context, uint64_t fingerprint, kp_text key, kp_row_id row,
                    uint64_t count) {
    return kp_candidates_add(context, fingerprint, key, row, count, KP_NO_ROW);
}

bool kp_held_flush(kp_held *held) {
    const bool flushed = kp_key_table_each(&held->table, hand_on, &held->candidates);
    kp_key_table_free(&held->table);
    held->table = (kp_key_table){0};
    held->merged = 0;
    return flushed;
}

bool kp_held_add(kp_held *held, kp_keys *keys, const kp_batch *batch) {
    kp_candidates *candidates = &held->candidates;
    held->rows += kp_keys_rows(keys);
    if (held->is_passed_by || candidates->row_limit > KP_FEW_FIRST_ROWS) {
        return kp_candidates_add_batch(candidates, keys, batch);
    }
    kp_key_table *table = &held->table;
    table->row_limit = candidates->row_limit;
    kp_twins twins = {0};
    kp_key_entry *entries[KP_BATCH_ROWS];
    KP_EACH_KEPT (row, keys) {
        kp_key_table_prefetch(table, keys->fingerprints[row]);
    }
    KP_EACH_KEPT (row, keys) {
        const size_t first = kp_key_twin(keys, &twins, row);
        if (first == row) {
            entries[row] =
                kp_key_table_enter(table, keys->fingerprints[row], kp_keys_encode(keys, row));
        }
        if (entries[first] == NULL ||
            !kp_key_table_count(table, entries[first], kp_batch_row(batch, row),
                                kp_key_weight(keys, row))) {
            return false;
        }
    }
    held->merged += keys->kept_count;
    if (kp_key_table_size(table) <=
        KP_MIN(candidates->budget.bytes / SHARE_OF_BUDGET, LARGEST_TABLE)) {
        return true;
    }
    held->is_passed_by = held->merged < table->count * LEAST_ROWS_A_KEY;
    return kp_held_flush(held);
}

void kp_held_free(kp_held *held) {
    kp_key_table_free(&held->table);
    kp_candidates_free(&held->candidates);
}

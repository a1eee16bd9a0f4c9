#include "kernel/matches.h"

#include "base/workers.h"
#include "kernel/grouping.h"
#include "kernel/sieve.h"

#include <stdatomic.h>

enum { OWN, OTHER, SIDES };

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_candidates stores[SIDES];

    /* For grouping. The others' table has only keys that the own has. */
    kp_key_table tables[SIDES];
    kp_first_rows firsts[SIDES];
    kp_buffer loaded;
    kp_found_groups groups;
    const kp_matches *matches;
} lane;

struct kp_matches {
    kp_matches_setup setup;
    lane *lanes;
    const kp_candidates **stores; /* all own ones, and then the others' */
    kp_sieve sieve;
    kp_row_set *marked;
    atomic_size_t next_partition;
};

kp_matches *kp_matches_new(const kp_matches_setup *setup) {
    const size_t threads = setup->threads;
    kp_matches *matches = calloc(1, sizeof *matches);
    if (matches == NULL) {
        return NULL;
    }
    matches->setup = *setup;
    matches->lanes = kp_workers_alloc(threads, sizeof(lane));
    matches->stores = (const kp_candidates **)calloc(SIDES * threads, sizeof(kp_candidates *));
    if (matches->lanes == NULL || matches->stores == NULL) {
        kp_matches_free(matches);
        return NULL;
    }
    for (size_t worker = 0; worker < threads; worker++) {
        lane *own = &matches->lanes[worker];
        own->matches = matches;
        own->groups.limit = setup->group_limit;
        for (size_t side = 0; side < SIDES; side++) {
            /* A row that was only counted could not be marked. */
            own->stores[side].row_limit =
                side == OWN && setup->marks_rows ? SIZE_MAX : setup->row_limit;
            own->stores[side].budget =
                (kp_budget){setup->budget.spill, worker, setup->budget.bytes / 8 * 3};
            own->tables[side].row_limit = own->firsts[side].limit = setup->row_limit;
            matches->stores[side * threads + worker] = &own->stores[side];
        }
    }
    return matches;
}

bool kp_matches_add_own(kp_matches *matches, size_t worker, kp_keys *keys, const kp_batch *batch) {
    if (keys->kept_count == 0) {
        return true;
    }
    kp_keys_fingerprint(keys);
    return kp_candidates_add_batch(&matches->lanes[worker].stores[OWN], keys, batch);
}

static bool finish_side(kp_matches *matches, size_t side) {
    bool is_finished = true;
    for (size_t worker = 0; is_finished && worker < matches->setup.threads; worker++) {
        is_finished = kp_candidates_finish(&matches->lanes[worker].stores[side]);
    }
    return is_finished;
}

bool kp_matches_turn(kp_matches *matches, bool has_many_others) {
    const kp_matches_setup *setup = &matches->setup;
    return !has_many_others || matches->sieve.words != NULL ||
           kp_sieve_fill(&matches->sieve, matches->stores, setup->threads, setup->is_one_text,
                         setup->budget.bytes / 4 * setup->threads);
}

void kp_matches_sift(const kp_matches *matches, kp_keys *keys) {
    if (matches->sieve.words != NULL) {
        kp_sieve_apply(&matches->sieve, keys);
    } else {
        kp_keys_fingerprint(keys);
    }
}

bool kp_matches_add_other(kp_matches *matches, size_t worker, kp_keys *keys, const kp_batch *batch,
                          size_t first_file) {
    kp_matches_sift(matches, keys);
    if (keys->kept_count == 0) {
        return true;
    }
    kp_row_id rows[KP_BATCH_ROWS];
    KP_EACH_KEPT (row, keys) {
        rows[row] = kp_batch_row(batch, row) + kp_row_id_of(first_file, 0);
    }
    return kp_candidates_add_batch(&matches->lanes[worker].stores[OTHER], keys,
                                   &(kp_batch){batch->count, .rows = rows});
}

bool kp_matches_each_own(const kp_matches *matches, kp_candidates_fn visit, void *context) {
    kp_buffer loaded = {0};
    bool is_visited = true;
    for (size_t partition = 0; is_visited && partition < KP_PARTITIONS; partition++) {
        is_visited = kp_pass_each((kp_pass){.partition = partition}, matches->stores,
                                  matches->setup.threads, &loaded, visit, context);
    }
    kp_buffer_free(&loaded);
    return is_visited;
}

/* ---- Grouping ---- */

static bool enter_own(void *context, const kp_candidate *candidates, size_t count) {
    return kp_key_table_add(&((lane *)context)->tables[OWN], candidates, count);
}

bool kp_matches_each_own_key(kp_matches *matches, bool (*visit)(void *context, kp_text key),
                             void *context) {
    const size_t threads = matches->setup.threads;
    lane *own = matches->lanes;
    kp_key_table *table = &own->tables[OWN];
    bool is_visited = true;
    for (size_t partition = 0; is_visited && partition < KP_PARTITIONS; partition++) {
        for (kp_pass pass = kp_first_pass(matches->stores, threads, partition);
             is_visited && pass.number <= pass.mask; pass.number++) {
            is_visited = kp_pass_each(pass, matches->stores, threads, &own->loaded, enter_own, own);
            for (size_t at = 0; is_visited && table->count > 0 && at < table->slot_count; at++) {
                is_visited = table->slots[at].entry == NULL ||
                             visit(context, kp_key_entry_key(table->slots[at].entry));
            }
            kp_key_table_clear(table);
        }
    }
    return is_visited;
}

static bool enter_others(void *context, const kp_candidate *candidates, size_t count) {
    lane *own = context;
    bool is_entered = true;
    for (const kp_candidate *next = candidates; is_entered && next < candidates + count; next++) {
        is_entered = kp_key_table_find(&own->tables[OWN], next->fingerprint, next->key) == NULL ||
                     kp_key_table_add(&own->tables[OTHER], next, 1);
    }
    return is_entered;
}

/* `other` is the others' entry for the same key, or NULL. */
static bool is_group(const kp_matches *matches, const kp_key_entry *own,
                     const kp_key_entry *other) {
    return matches->setup.seeks_missing ? other == NULL : other != NULL || own->count > 1;
}

static bool mark(void *context, const kp_candidate *candidates, size_t count) {
    const lane *own = context;
    for (const kp_candidate *next = candidates; next < candidates + count; next++) {
        if (is_group(own->matches,
                     kp_key_table_find(&own->tables[OWN], next->fingerprint, next->key),
                     kp_key_table_find(&own->tables[OTHER], next->fingerprint, next->key))) {
            kp_row_set_add(own->matches->marked, next->row);
        }
    }
    return true;
}

static bool report_key(lane *own, kp_key_slot slot) {
    kp_key_entry *entries[SIDES] = {
        slot.entry,
        kp_key_table_find(&own->tables[OTHER], slot.fingerprint, kp_key_entry_key(slot.entry))};
    if (!is_group(own->matches, entries[OWN], entries[OTHER])) {
        return true;
    }
    const uint64_t others = entries[OTHER] != NULL ? entries[OTHER]->count : 0;
    const kp_found_group found = {entries[OWN]->count + others, entries[OWN]->first_row,
                                  slot.fingerprint, .other_count = others};
    own->groups.matched_rows += others > 0 ? entries[OWN]->count : 0;
    if (!kp_found_groups_count(&own->groups, &found)) {
        return true;
    }
    for (size_t side = 0; side < SIDES; side++) {
        kp_first_rows_clear(&own->firsts[side]);
        if (entries[side] != NULL &&
            !kp_key_table_first_rows(&own->tables[side], entries[side], &own->firsts[side])) {
            return false;
        }
    }
    return kp_found_groups_keep_sides(&own->groups, found, &own->firsts[OWN], &own->firsts[OTHER]);
}

static bool run_pass(lane *own, kp_pass pass) {
    const kp_matches *matches = own->matches;
    const size_t threads = matches->setup.threads;
    const kp_candidates *const *stores = matches->stores;
    const kp_key_table *table = &own->tables[OWN];
    bool is_run = kp_pass_each(pass, stores, threads, &own->loaded, enter_own, own);
    if (table->count == 0) {
        return is_run;
    }
    is_run =
        is_run && kp_pass_each(pass, stores + threads, threads, &own->loaded, enter_others, own) &&
        (matches->marked == NULL || kp_pass_each(pass, stores, threads, &own->loaded, mark, own));
    for (size_t at = 0; is_run && at < table->slot_count; at++) {
        is_run = table->slots[at].entry == NULL || report_key(own, table->slots[at]);
    }
    kp_key_table_clear(&own->tables[OWN]);
    kp_key_table_clear(&own->tables[OTHER]);
    return is_run;
}

static kp_status group_partitions(void *context, size_t worker, kp_error *error) {
    kp_matches *matches = context;
    for (size_t partition; (partition = matches->next_partition++) < KP_PARTITIONS;) {
        for (kp_pass pass = kp_first_pass(matches->stores, matches->setup.threads, partition);
             pass.number <= pass.mask; pass.number++) {
            KP_TRY_SPILL(run_pass(&matches->lanes[worker], pass), matches->setup.budget.spill,
                         error);
        }
    }
    return KP_OK;
}

kp_status kp_matches_finish(kp_matches *matches, kp_found_groups *groups, kp_row_set *marked,
                            kp_error *error) {
    const kp_matches_setup *setup = &matches->setup;
    kp_sieve_free(&matches->sieve);
    matches->marked = marked;
    KP_TRY_SPILL(finish_side(matches, OWN) && finish_side(matches, OTHER), setup->budget.spill,
                 error);
    KP_TRY(kp_workers_run(setup->threads, group_partitions, matches, error));
    groups->limit = setup->group_limit;
    for (size_t worker = 0; worker < setup->threads; worker++) {
        KP_TRY_ALLOC(kp_found_groups_absorb(groups, &matches->lanes[worker].groups), error);
    }
    kp_found_groups_settle(groups);
    return KP_OK;
}

void kp_matches_free(kp_matches *matches) {
    if (matches == NULL) {
        return;
    }
    for (size_t worker = 0; matches->lanes != NULL && worker < matches->setup.threads; worker++) {
        lane *own = &matches->lanes[worker];
        for (size_t side = 0; side < SIDES; side++) {
            kp_candidates_free(&own->stores[side]);
            kp_key_table_free(&own->tables[side]);
            free(own->firsts[side].rows.items);
        }
        kp_buffer_free(&own->loaded);
        kp_found_groups_free(&own->groups);
    }
    kp_sieve_free(&matches->sieve);
    free(matches->lanes);
    free((void *)matches->stores);
    free(matches);
}

/* A row is sorted by | 8: fingerprint | 8: the size of its key | key | start |. Its payload is the
 * rest of its period. */
#include "kernel/overlaps.h"

#include "base/workers.h"
#include "kernel/sorter.h"

enum { OWN, OTHER, SIDES, ROWS_BETWEEN_POLLS = 1 << 16 };

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_buffer key;
} lane;

/* Rows of both sides. */
typedef struct tally {
    uint64_t counts[SIDES];
    kp_first_rows firsts[SIDES];
} tally;

struct kp_overlaps {
    kp_matches_setup setup;
    kp_sorter *sorter;
    lane *lanes;

    /* The walk. */
    kp_found_groups *groups;
    kp_row_set *marked;
    kp_buffer key;
    tally group;
    tally chain;
    kp_row_id chain_start;               /* if that is an own row, or else KP_NO_ROW */
    kp_bound_order reach;                /* the latest end in the chain */
    kp_bound_order others_reach;         /* likewise among the others' rows of the key */
    KP_VECTOR(kp_bound_order) open_ends; /* of own rows that have met none of the others' yet */
    bool has_others;
};

kp_overlaps *kp_overlaps_new(const kp_matches_setup *setup) {
    kp_overlaps *overlaps = calloc(1, sizeof *overlaps);
    if (overlaps == NULL) {
        return NULL;
    }
    overlaps->setup = *setup;
    overlaps->sorter = kp_sorter_new(setup->threads, setup->budget);
    overlaps->lanes = kp_workers_alloc(setup->threads, sizeof(lane));
    for (size_t side = 0; side < SIDES; side++) {
        overlaps->group.firsts[side].limit = overlaps->chain.firsts[side].limit = setup->row_limit;
    }
    if (overlaps->sorter == NULL || overlaps->lanes == NULL) {
        kp_overlaps_free(overlaps);
        return NULL;
    }
    return overlaps;
}

bool kp_overlaps_add(kp_overlaps *overlaps, size_t worker, kp_keys *keys, size_t row, kp_row_id id,
                     const kp_period *period) {
    kp_buffer *sorted = &overlaps->lanes[worker].key;
    const kp_text key = kp_keys_encode(keys, row);
    const uint64_t head[] = {keys->fingerprints[row], key.size};
    sorted->size = 0;
    kp_buffer_append(sorted, head, sizeof head);
    kp_buffer_append(sorted, key.data, key.size);
    kp_buffer_append(sorted, &period->start, sizeof period->start);
    const kp_text rest = {(const char *)&period->end, sizeof *period - offsetof(kp_period, end)};
    if (period->is_other) {
        __atomic_store_n(&overlaps->has_others, true, __ATOMIC_RELAXED);
    }
    return key.data != NULL && !sorted->failed &&
           kp_sorter_add(overlaps->sorter, worker,
                         (kp_sorted_row){kp_buffer_text(sorted), id, rest});
}

static void clear(tally *rows) {
    for (size_t side = 0; side < SIDES; side++) {
        rows->counts[side] = 0;
        kp_first_rows_clear(&rows->firsts[side]);
    }
}

static bool end_chain(kp_overlaps *walk) {
    const tally *chain = &walk->chain;
    const bool overlaps = chain->counts[OWN] > 0 && chain->counts[OWN] + chain->counts[OTHER] > 1;
    bool is_added = true;
    for (size_t side = 0; overlaps && side < SIDES; side++) {
        walk->group.counts[side] += chain->counts[side];
        for (size_t index = 0; is_added && index < chain->firsts[side].rows.count; index++) {
            is_added =
                kp_first_rows_add(&walk->group.firsts[side], chain->firsts[side].rows.items[index]);
        }
    }
    if (overlaps && walk->marked != NULL && walk->chain_start != KP_NO_ROW) {
        kp_row_set_add(walk->marked, walk->chain_start);
    }
    clear(&walk->chain);
    walk->open_ends.count = 0;
    walk->reach = walk->others_reach = kp_endless_bound(-1).order;
    return is_added;
}

static bool end_key(kp_overlaps *walk) {
    tally *group = &walk->group;
    if (!end_chain(walk)) {
        return false;
    }
    if (group->counts[OWN] == 0) {
        return true;
    }
    kp_first_rows_settle(&group->firsts[OWN]);
    kp_first_rows_settle(&group->firsts[OTHER]);
    const kp_found_group found = {group->counts[OWN] + group->counts[OTHER],
                                  group->firsts[OWN].rows.items[0],
                                  .other_count = group->counts[OTHER]};
    const bool is_kept =
        !kp_found_groups_count(walk->groups, &found) ||
        kp_found_groups_keep_sides(walk->groups, found, &group->firsts[OWN], &group->firsts[OTHER]);
    clear(group);
    return is_kept;
}

/* Counts the own rows that overlap one of the others' itself, and not only its chain. */
static bool match(kp_overlaps *walk, const kp_period *period) {
    if (!period->is_other) {
        const bool is_matched = kp_bound_compare(&period->start, &walk->others_reach) < 0;
        walk->groups->matched_rows += is_matched;
        return is_matched || KP_PUSH(walk->open_ends, period->end);
    }
    for (size_t index = 0; index < walk->open_ends.count; index++) {
        walk->groups->matched_rows +=
            kp_bound_compare(&period->start, &walk->open_ends.items[index]) < 0;
    }
    walk->open_ends.count = 0;
    if (kp_bound_compare(&period->end, &walk->others_reach) > 0) {
        walk->others_reach = period->end;
    }
    return true;
}

static bool take_row(kp_overlaps *walk, kp_sorted_row next) {
    kp_period period;
    const kp_text key = {next.key.data, next.key.size - sizeof period.start};
    memcpy(&period.start, key.data + key.size, sizeof period.start);
    memcpy((char *)&period + offsetof(kp_period, end), next.payload.data, next.payload.size);
    const bool is_new_key = !kp_text_equal(key, kp_buffer_text(&walk->key));
    if (is_new_key || kp_bound_compare(&period.start, &walk->reach) >= 0) {
        if (!(is_new_key ? end_key : end_chain)(walk)) {
            return false;
        }
        walk->chain_start = period.is_other ? KP_NO_ROW : next.row;
    } else if (walk->marked != NULL && !period.is_other) {
        kp_row_set_add(walk->marked, next.row);
    }
    if (is_new_key) {
        walk->key.size = 0;
        kp_buffer_append(&walk->key, key.data, key.size);
    }
    if (kp_bound_compare(&period.end, &walk->reach) > 0) {
        walk->reach = period.end;
    }
    walk->chain.counts[period.is_other]++;
    return !walk->key.failed && kp_first_rows_add(&walk->chain.firsts[period.is_other], next.row) &&
           (!walk->has_others || match(walk, &period));
}

kp_status kp_overlaps_finish(kp_overlaps *overlaps, kp_found_groups *groups, kp_row_set *marked,
                             kp_status (*poll)(void *context, kp_error *error), void *context,
                             kp_error *error) {
    const kp_spill *spill = overlaps->setup.budget.spill;
    overlaps->groups = groups;
    overlaps->marked = marked;
    groups->limit = overlaps->setup.group_limit;
    KP_TRY_SPILL(kp_sorter_start(overlaps->sorter), spill, error);
    for (uint64_t taken = 1; kp_sorter_least(overlaps->sorter).key.data != NULL; taken++) {
        KP_TRY_SPILL(take_row(overlaps, kp_sorter_least(overlaps->sorter)) &&
                         kp_sorter_drop(overlaps->sorter),
                     spill, error);
        KP_TRY(taken % ROWS_BETWEEN_POLLS == 0 ? poll(context, error) : KP_OK);
    }
    KP_TRY_ALLOC(end_key(overlaps), error);
    kp_found_groups_settle(groups);
    return KP_OK;
}

void kp_overlaps_free(kp_overlaps *overlaps) {
    if (overlaps == NULL) {
        return;
    }
    for (size_t worker = 0; overlaps->lanes != NULL && worker < overlaps->setup.threads; worker++) {
        kp_buffer_free(&overlaps->lanes[worker].key);
    }
    for (size_t side = 0; side < SIDES; side++) {
        free(overlaps->group.firsts[side].rows.items);
        free(overlaps->chain.firsts[side].rows.items);
    }
    kp_sorter_free(overlaps->sorter);
    kp_buffer_free(&overlaps->key);
    free(overlaps->open_ends.items);
    free(overlaps->lanes);
    free(overlaps);
}

/* Most fingerprints are unique, and a hash table would spend a mispredicted branch on many of them.
 * Two passes over small bitmaps leave few for the table:
 *
 *   1. Each fingerprint sets two bits of a word in `seen`. One that finds both set is a suspect,
 *      and sets a bit in `suspected`. Every second occurrence is a suspect.
 *   2. The fingerprints whose `suspected` bit is set, first occurrences too, are tallied.
 *
 * The two bitmaps use different bits of the fingerprint, so their false alarms are independent.
 * An alarm only costs time: the table compares whole fingerprints, and no repeat can miss it.
 *
 * Search once the runs are finished. A search only reads them, so threads may take different
 * partitions at once, each with its own kp_repeat_search. */
#include "kernel/repeats.h"

#include "base/wide.h"

enum {
    SEEN_BITS_PER_ROW = 16,
    SUSPECTED_BITS_PER_ROW = 4,
    LARGEST_BITMAP = 1 << 26,
    SUSPECTED_SHIFT = 27,
    SECOND_BIT_SHIFT = 49,
    FIRST_TALLIES = 1 << 12,
    RUNS_PREFETCHED = 2,
    LINES_PREFETCHED = 20,
};

struct kp_repeat_count {
    uint64_t fingerprint;
    /* While `count` is 1, only where the row is among the slices, if they stay: looking its id up
     * would miss the cache. */
    uint64_t first_row;
    uint64_t count; /* 0 in a free slot */
};

static size_t power_of_two_from(size_t least) {
    size_t power = 64;
    while (power < least) {
        power *= 2;
    }
    return power;
}

static void prefetch(const kp_slice *slice) {
    for (size_t index = 0; index < KP_MIN(slice->count, (size_t)LINES_PREFETCHED * 8); index += 8) {
        __builtin_prefetch(&slice->fingerprints[index]);
    }
}

/* Returns the number of suspects. */
KP_WIDE static size_t mark_suspects(kp_repeat_search *search) {
    uint64_t *restrict seen = search->seen.items;
    uint64_t *restrict suspected = search->suspected.items;
    uint64_t *restrict suspects = search->suspects.items;
    const uint64_t seen_mask = search->seen.count - 1;
    const uint64_t suspected_mask = search->suspected.count - 1;
    size_t total = 0;
    const kp_slice *slices = search->slices.portion.items;
    for (size_t number = 0; number < search->slices.portion.count; number++) {
        if (number + RUNS_PREFETCHED < search->slices.portion.count) {
            prefetch(&slices[number + RUNS_PREFETCHED]);
        }
        const uint64_t *restrict fingerprints = slices[number].fingerprints;
        const size_t end = slices[number].count;
        size_t count = 0;
        for (size_t index = 0; index < end; index++) {
            const uint64_t fingerprint = fingerprints[index];
            const uint64_t word = seen[fingerprint / 64 & seen_mask];
            const uint64_t bits = (uint64_t)1 << (fingerprint % 64) |
                                  (uint64_t)1 << (fingerprint >> SECOND_BIT_SHIFT) % 64;
            seen[fingerprint / 64 & seen_mask] = word | bits;
            if (__builtin_expect((word & bits) == bits, 0)) {
                suspects[count++] = fingerprint;
            }
        }
        for (size_t index = 0; index < count; index++) {
            const uint64_t bits = suspects[index] >> SUSPECTED_SHIFT;
            suspected[bits / 64 & suspected_mask] |= (uint64_t)1 << (bits % 64);
        }
        total += count;
    }
    return total;
}

static inline struct kp_repeat_count *find_tally(struct kp_repeat_count *tallies, size_t slots,
                                                 uint64_t fingerprint) {
    /* Suspects agree in their low bits more often than chance. */
    size_t slot = fingerprint * UINT64_C(0x9e3779b97f4a7c15) >> 24;
    while (tallies[slot &= slots - 1].count != 0 && tallies[slot].fingerprint != fingerprint) {
        slot++;
    }
    return &tallies[slot];
}

static bool grow_tallies(kp_repeat_search *search, size_t slots) {
    struct kp_repeat_count *grown = calloc(slots, sizeof *grown);
    if (grown == NULL) {
        return false;
    }
    for (size_t slot = 0; slot < search->tallies.capacity; slot++) {
        const struct kp_repeat_count *tally = &search->tallies.items[slot];
        if (tally->count != 0) {
            *find_tally(grown, slots, tally->fingerprint) = *tally;
        }
    }
    free(search->tallies.items);
    search->tallies.items = grown;
    search->tallies.capacity = slots;
    return true;
}

static inline kp_row_id row_in(const kp_slice *slice, size_t index) {
    return kp_run_row(slice->run, slice->positions[index]);
}

static bool tally_row(kp_repeat_search *search, size_t number, size_t index) {
    const kp_slice *slices = search->slices.portion.items;
    const bool is_whole = search->slices.is_whole;
    const uint64_t fingerprint = slices[number].fingerprints[index];
    const size_t slots = search->tallies.capacity;
    if (search->tallies.count * 3 >= slots &&
        !grow_tallies(search, KP_MAX(slots * 2, (size_t)FIRST_TALLIES))) {
        return false;
    }
    struct kp_repeat_count *tally =
        find_tally(search->tallies.items, search->tallies.capacity, fingerprint);
    if (tally->count == 0) {
        *tally = (struct kp_repeat_count){
            fingerprint, is_whole ? number * KP_RUN_ROWS + index : row_in(&slices[number], index),
            1};
        search->tallies.count++;
        return true;
    }
    if (tally->count == 1 && is_whole) {
        tally->first_row =
            row_in(&slices[tally->first_row / KP_RUN_ROWS], tally->first_row % KP_RUN_ROWS);
    }
    const kp_row_id row = row_in(&slices[number], index);
    if (search->rows != NULL) {
        if (tally->count == 1) {
            kp_row_set_add(search->rows, tally->first_row);
        }
        kp_row_set_add(search->rows, row);
    }
    tally->first_row = KP_MIN(tally->first_row, row);
    tally->count++;
    return true;
}

KP_WIDE static bool tally_suspected(kp_repeat_search *search) {
    const uint64_t *restrict suspected = search->suspected.items;
    const uint64_t suspected_mask = search->suspected.count - 1;
    uint16_t *restrict matches = search->matches.items;
    for (size_t number = 0; number < search->slices.portion.count; number++) {
        const uint64_t *restrict fingerprints = search->slices.portion.items[number].fingerprints;
        const size_t end = search->slices.portion.items[number].count;
        size_t count = 0;
        for (size_t index = 0; index < end; index++) {
            const uint64_t bits = fingerprints[index] >> SUSPECTED_SHIFT;
            if (__builtin_expect((suspected[bits / 64 & suspected_mask] >> (bits % 64) & 1) != 0,
                                 0)) {
                matches[count++] = (uint16_t)index;
            }
        }
        for (size_t match = 0; match < count; match++) {
            if (!tally_row(search, number, matches[match])) {
                return false;
            }
        }
    }
    return true;
}

/* Leaves the table empty. */
static bool report_tallies(kp_repeat_search *search) {
    for (size_t slot = 0; slot < search->tallies.capacity; slot++) {
        struct kp_repeat_count *tally = &search->tallies.items[slot];
        if (tally->count > 1) {
            kp_found_group group = {.count = tally->count,
                                    .first_row = tally->first_row,
                                    .fingerprint = tally->fingerprint};
            uint64_t key = 0;
            if (search->one_number != NULL) {
                key = kp_key_in_order(search->one_number->parts,
                                      kp_keys_unpack(search->one_number, group.fingerprint));
                group.key = (kp_text){(const char *)&key, sizeof key};
            }
            if (kp_found_groups_count(search->groups, &group) &&
                !kp_found_groups_keep(search->groups, group)) {
                return false;
            }
        }
        tally->count = 0;
    }
    search->tallies.count = 0;
    return true;
}

bool kp_repeats_search(kp_repeat_search *search, size_t partition) {
    kp_slices *slices = &search->slices;
    if (!kp_slices_first(slices, partition)) {
        return false;
    }
    const size_t rows = slices->rows;
    if (rows < 2) {
        return true;
    }
    const size_t seen_words =
        power_of_two_from(KP_MIN(rows * SEEN_BITS_PER_ROW, (size_t)LARGEST_BITMAP)) / 64;
    const size_t suspected_words =
        power_of_two_from(KP_MIN(rows * SUSPECTED_BITS_PER_ROW, (size_t)LARGEST_BITMAP)) / 64;
    if (!KP_RESERVE(search->seen, seen_words) || !KP_RESERVE(search->suspected, suspected_words) ||
        !KP_RESERVE(search->suspects, KP_RUN_ROWS + 1) ||
        !KP_RESERVE(search->matches, KP_RUN_ROWS + 1)) {
        return false;
    }
    search->seen.count = seen_words;
    search->suspected.count = suspected_words;
    memset(search->seen.items, 0, seen_words * sizeof(uint64_t));
    memset(search->suspected.items, 0, suspected_words * sizeof(uint64_t));
    bool loaded = true;
    size_t suspects = mark_suspects(search);
    while (loaded && !slices->is_whole && slices->portion.count > 0) {
        loaded = kp_slices_next(slices);
        suspects += loaded ? mark_suspects(search) : 0;
    }
    if (!loaded || suspects == 0) {
        return loaded;
    }
    loaded = slices->is_whole || kp_slices_first(slices, partition);
    while (loaded && slices->portion.count > 0) {
        loaded = tally_suspected(search) && kp_slices_next(slices);
    }
    return loaded && report_tallies(search);
}

void kp_repeat_search_free(kp_repeat_search *search) {
    kp_slices_free(&search->slices);
    free(search->seen.items);
    free(search->suspected.items);
    free(search->suspects.items);
    free(search->matches.items);
    free(search->tallies.items);
}

bool kp_repeats_rows_of(kp_slices *slices, uint64_t fingerprint, kp_first_rows *rows) {
    bool found = kp_slices_first(slices, kp_partition_of(fingerprint));
    for (; found && slices->portion.count > 0; found = found && kp_slices_next(slices)) {
        for (size_t number = 0; number < slices->portion.count; number++) {
            const kp_slice *slice = &slices->portion.items[number];
            for (size_t index = 0; found && index < slice->count; index++) {
                found = slice->fingerprints[index] != fingerprint ||
                        kp_first_rows_add(rows, row_in(slice, index));
            }
        }
    }
    return found;
}

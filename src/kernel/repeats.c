/* Most fingerprints are unique, and a hash table would spend a mispredicted branch on many of them.
 * Two passes over the heads alone leave few for the table:
 *
 *   1. Each head sets three bits of a word in `seen`. One that finds all set is a suspect, and sets
 *      a byte in `suspected`. Every second occurrence is a suspect.
 *   2. The fingerprints whose `suspected` byte is set, first occurrences too, are tallied.
 *
 * An alarm only costs time: the table compares fingerprints, and no repeat can miss it.
 *
 * Search once the runs are finished. A search changes nothing of them but `is_doubted`, so threads
 * may take different partitions at once, each with its own kp_repeat_search. */
#include "kernel/repeats.h"

#include "base/bits.h"
#include "base/wide.h"

enum {
    SEEN_BITS_PER_ROW = 12,
    MOST_SEEN_WORDS = 1 << 21,
    MOST_SUSPECTED = 1 << 22,
    FIRST_TALLIES = 1 << 10,
    SLICES_PREFETCHED = 4,
    HEADS_PREFETCHED = 176,
    HEADS_A_LINE = 16,
    CHUNK = 1024,
    WORDS_AHEAD = 48,
    MOST_CACHED_WORDS = 1 << 16,
    SUSPECTED_FOR_A_SUSPECT = 48,
    MATCHES_AT_ONCE = 64,
};

/* A row of the portion. */
typedef struct place {
    const kp_slice *slice;
    size_t index;
} place;

typedef struct kp_repeat_count {
    uint64_t fingerprint;
    uint64_t count; /* 0 in a free slot */
    /* While `count` is 1, only the row's position in `run`: looking its id up would miss the cache.
     */
    uint64_t first_row;
    kp_run *run; /* NULL for a held key */
} tally;

static size_t filter_size(size_t wanted, size_t most) {
    return kp_bit_ceil(KP_MAX(KP_MIN(wanted, most), 64));
}

static inline size_t suspected_place(uint32_t head, size_t size) {
    return head >> 10 & (size - 1);
}

/* Copies up to CHUNK heads from `at` on, and moves past them. Slices are too short for loops that
 * run at full speed. */
static inline size_t take_chunk(const kp_slices *slices, place *at, uint32_t *heads, bool is_cold) {
    const kp_slice *end = slices->portion.items + slices->portion.count;
    size_t count = 0;
    while (count < CHUNK && at->slice < end) {
        if (is_cold && at->index == 0 && end - at->slice > SLICES_PREFETCHED) {
            for (size_t ahead = 0; ahead < HEADS_PREFETCHED; ahead += HEADS_A_LINE) {
                const kp_slice *later = at->slice + SLICES_PREFETCHED;
                __builtin_prefetch(later->heads + KP_MIN(ahead, later->count - 1));
            }
        }
        const size_t taken = KP_MIN(at->slice->count - at->index, CHUNK - count);
        const uint32_t *from = at->slice->heads + at->index;
        for (size_t done = 0; done < taken; done += KP_SLICE_PADDING) {
            memcpy(heads + count + done, from + done, KP_SLICE_PADDING * sizeof *heads);
        }
        count += taken;
        *at = at->index + taken < at->slice->count ? (place){at->slice, at->index + taken}
                                                   : (place){at->slice + 1, 0};
    }
    return count;
}

KP_WIDE static void mark_portion(kp_repeat_search *search) {
    uint32_t *restrict seen = search->seen.items;
    uint8_t *restrict suspected = search->suspected.items;
    const uint32_t mask = (uint32_t)search->seen.count - 1;
    const size_t suspected_size = search->suspected.count;
    size_t suspects = 0;
    const bool is_large = mask >= MOST_CACHED_WORDS;
    uint32_t heads[CHUNK + KP_SLICE_PADDING];
    uint32_t words[CHUNK + WORDS_AHEAD] = {0};
    uint32_t bits[CHUNK];
    place at = {search->slices.portion.items, 0};
    for (size_t count; (count = take_chunk(&search->slices, &at, heads, true)) > 0;) {
        for (size_t index = 0; index < count; index++) {
            const uint32_t head = heads[index];
            words[index] = head & mask;
            bits[index] = 1U << (head >> 27) | 1U << (head >> 22) % 32 | 1U << (head >> 17) % 32;
        }
#pragma GCC unroll 4
        for (size_t index = 0; index < count; index++) {
            if (is_large) {
                __builtin_prefetch(&seen[words[index + WORDS_AHEAD]], 1);
            }
            const uint32_t before = seen[words[index]];
            seen[words[index]] = before | bits[index];
            if (__builtin_expect((before | bits[index]) == before, 0)) {
                suspected[suspected_place(heads[index], suspected_size)] = 1;
                suspects++;
            }
        }
    }
    search->suspects += suspects;
}

/* Halves it while it is large and sparse, to fit the cache. */
KP_WIDE static void fold_suspected(kp_repeat_search *search) {
    const size_t least = KP_MAX(search->suspects * SUSPECTED_FOR_A_SUSPECT, MOST_CACHED_WORDS);
    while (search->suspected.count / 2 >= least) {
        const size_t half = search->suspected.count /= 2;
        uint8_t *restrict low = search->suspected.items;
        const uint8_t *restrict high = low + half;
        for (size_t at = 0; at < half; at++) {
            low[at] |= high[at];
        }
    }
}

static inline tally *find_tally(tally *tallies, size_t slots, uint64_t fingerprint) {
    /* Suspects agree in their low bits more often than chance. */
    size_t slot = fingerprint * UINT64_C(0xd6e8feb86659fd93) >> 24;
    while (tallies[slot &= slots - 1].count != 0 && tallies[slot].fingerprint != fingerprint) {
        slot++;
    }
    return &tallies[slot];
}

static bool grow_tallies(kp_repeat_search *search, size_t slots) {
    tally *grown = calloc(slots, sizeof *grown);
    if (grown == NULL) {
        return false;
    }
    for (size_t slot = 0; slot < search->tallies.capacity; slot++) {
        const tally *next = &search->tallies.items[slot];
        if (next->count != 0) {
            *find_tally(grown, slots, next->fingerprint) = *next;
        }
    }
    free(search->tallies.items);
    search->tallies.items = grown;
    search->tallies.capacity = slots;
    return true;
}

/* Of a row whose fingerprint repeats. Gives its id, if its run knows that. */
static inline kp_row_id note_row(const kp_repeat_search *search, kp_run *run, size_t position) {
    if (run == NULL || run->kind != KP_RUN_WIDE) {
        if (run != NULL && !__atomic_load_n(&run->is_doubted, __ATOMIC_RELAXED)) {
            __atomic_store_n(&run->is_doubted, true, __ATOMIC_RELAXED);
        }
        return KP_NO_ROW;
    }
    const kp_row_id row = kp_run_row(run, position);
    if (search->rows != NULL) {
        kp_row_set_add(search->rows, row);
    }
    return row;
}

static inline bool tally_row(kp_repeat_search *search, uint64_t whole, kp_run *run,
                             size_t position) {
    const uint64_t fingerprint = search->is_narrow ? kp_narrowed(whole) : whole;
    const size_t slots = search->tallies.capacity;
    if (search->tallies.count * 3 >= slots &&
        !grow_tallies(search, KP_MAX(slots * 2, (size_t)FIRST_TALLIES))) {
        return false;
    }
    tally *own = find_tally(search->tallies.items, search->tallies.capacity, fingerprint);
    if (own->count == 0) {
        *own = (tally){fingerprint, 1, position, run};
        search->tallies.count++;
        return true;
    }
    const bool only_counts = search->rows == NULL && run != NULL && !search->is_narrow;
    if (own->count++ == 1) {
        search->repeating += own->run != NULL;
        own->first_row = note_row(search, own->run, own->first_row);
    }
    search->repeating += run != NULL;
    if (!only_counts || run->lowest_row < own->first_row) {
        const kp_row_id row = note_row(search, run, position);
        own->first_row = KP_MIN(own->first_row, row);
    }
    return true;
}

static bool tally_candidates(void *context, const kp_candidate *candidates, size_t count) {
    kp_repeat_search *search = context;
    bool tallied = true;
    for (size_t index = 0; tallied && index < count; index++) {
        const uint64_t fingerprint = candidates[index].fingerprint;
        search->suspected.items[suspected_place((uint32_t)fingerprint, search->suspected.count)] =
            1;
        tallied = tally_row(search, fingerprint, NULL, 0);
    }
    search->suspects += count;
    return tallied;
}

static bool tally_held(kp_repeat_search *search) {
    const size_t partition = search->slices.partition;
    bool tallied = true;
    for (size_t index = 0; tallied && index < search->slices.store_count; index++) {
        tallied = kp_candidates_each(search->candidates[index], partition, &search->loaded,
                                     tally_candidates, search);
    }
    return tallied;
}

/* The rest of a fingerprint is not in the cache, so many are asked for before the first is used. */
static bool tally_matches(kp_repeat_search *search, const place *matches, size_t count) {
    for (const place *next = matches; next < matches + count; next++) {
        const kp_slice *slice = next->slice;
        const bool is_wide = slice->run->kind == KP_RUN_WIDE;
        __builtin_prefetch(slice->heads + slice->count + (is_wide ? next->index : 0));
        __builtin_prefetch(is_wide ? slice->heads + 2 * slice->count + next->index / 4
                                   : slice->heads + slice->count + slice->count / KP_NECKS_A_WORD);
    }
    bool tallied = true;
    for (const place *next = matches; tallied && next < matches + count; next++) {
        const kp_slice *slice = next->slice;
        tallied = tally_row(
            search, kp_slice_fingerprint(slice, search->slices.partition, next->index), slice->run,
            slice->run->kind == KP_RUN_WIDE ? kp_slice_position(slice, next->index) : 0);
    }
    return tallied;
}

KP_WIDE static bool tally_suspected(kp_repeat_search *search) {
    const uint8_t *suspected = search->suspected.items;
    const size_t suspected_size = search->suspected.count;
    uint32_t heads[CHUNK + KP_SLICE_PADDING];
    uint32_t found[CHUNK + 1] = {0};
    place matches[CHUNK + MATCHES_AT_ONCE];
    size_t match_count = 0;
    place at = {search->slices.portion.items, 0};
    place start = at;
    for (size_t count; (count = take_chunk(&search->slices, &at, heads, false)) > 0; start = at) {
        size_t found_count = 0;
#pragma GCC unroll 4
        for (uint32_t index = 0; index < count; index++) {
            found[found_count] = index;
            found_count += suspected[suspected_place(heads[index], suspected_size)];
        }
        for (size_t index = 0, passed = 0; index < found_count; passed = found[index++]) {
            for (start.index += found[index] - passed; start.index >= start.slice->count;) {
                start.index -= start.slice++->count;
            }
            matches[match_count++] = start;
        }
        if (match_count >= MATCHES_AT_ONCE) {
            if (!tally_matches(search, matches, match_count)) {
                return false;
            }
            match_count = 0;
        }
    }
    return tally_matches(search, matches, match_count);
}

static bool report(kp_repeat_search *search, const tally *repeat) {
    kp_found_group group = {
        .count = repeat->count, .first_row = repeat->first_row, .fingerprint = repeat->fingerprint};
    for (size_t index = 0; index < search->frequent_count; index++) {
        group.count += kp_frequent_count(search->frequent[index], group.fingerprint);
    }
    uint64_t key = 0;
    if (search->one_number != NULL) {
        const int64_t number = kp_keys_unpack(search->one_number, group.fingerprint);
        key = kp_key_in_order(search->one_number->parts, number);
        /* NULL comes first. */
        group.key = (kp_text){(const char *)&key,
                              number == kp_null_number(search->one_number) ? 0 : sizeof key};
    }
    return (search->repeated.count >= search->most_listed ||
            KP_PUSH(search->repeated, group.fingerprint)) &&
           (!kp_found_groups_count(search->groups, &group) ||
            kp_found_groups_keep(search->groups, group));
}

/* Leaves the table empty. */
static bool report_tallies(kp_repeat_search *search) {
    for (size_t slot = 0; slot < search->tallies.capacity; slot++) {
        tally *next = &search->tallies.items[slot];
        if (next->count > 1 && !report(search, next)) {
            return false;
        }
        next->count = 0;
    }
    search->tallies.count = 0;
    return true;
}

static bool clear_filters(kp_repeat_search *search, size_t rows) {
    const size_t seen = filter_size(rows * SEEN_BITS_PER_ROW / 32, MOST_SEEN_WORDS);
    const size_t suspected = filter_size(rows, MOST_SUSPECTED);
    if (!KP_RESERVE(search->seen, seen) || !KP_RESERVE(search->suspected, suspected)) {
        return false;
    }
    search->suspects = 0;
    search->seen.count = seen;
    search->suspected.count = suspected;
    memset(search->seen.items, 0, seen * sizeof *search->seen.items);
    memset(search->suspected.items, 0, suspected);
    return true;
}

bool kp_repeats_search(kp_repeat_search *search, size_t partition) {
    kp_slices *slices = &search->slices;
    bool loaded = kp_slices_first(slices, partition);
    if (!loaded || slices->rows == 0) {
        return loaded;
    }
    if (!clear_filters(search, slices->rows) || !tally_held(search)) {
        return false;
    }
    mark_portion(search);
    while (loaded && !slices->is_whole && slices->portion.count > 0) {
        loaded = kp_slices_next(slices);
        if (loaded) {
            mark_portion(search);
        }
    }
    if (!loaded || search->suspects == 0) {
        return loaded;
    }
    fold_suspected(search);
    loaded = slices->is_whole || kp_slices_first(slices, partition);
    while (loaded && slices->portion.count > 0) {
        loaded = tally_suspected(search) && kp_slices_next(slices);
    }
    return loaded && report_tallies(search);
}

void kp_repeat_search_free(kp_repeat_search *search) {
    kp_slices_free(&search->slices);
    free(search->repeated.items);
    kp_buffer_free(&search->loaded);
    free(search->seen.items);
    free(search->suspected.items);
    free(search->tallies.items);
}

bool kp_repeats_rows_of(kp_slices *slices, uint64_t fingerprint, kp_first_rows *rows) {
    const size_t partition = kp_partition_of(fingerprint);
    bool found = kp_slices_first(slices, partition);
    for (; found && slices->portion.count > 0; found = found && kp_slices_next(slices)) {
        for (size_t number = 0; number < slices->portion.count; number++) {
            const kp_slice *slice = &slices->portion.items[number];
            for (size_t index = 0; found && index < slice->count; index++) {
                found = slice->heads[index] != (uint32_t)fingerprint ||
                        kp_slice_fingerprint(slice, partition, index) != fingerprint ||
                        kp_first_rows_add(rows,
                                          kp_run_row(slice->run, kp_slice_position(slice, index)));
            }
        }
    }
    return found;
}

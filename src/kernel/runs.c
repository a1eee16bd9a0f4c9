/* Add deals rows into the open run's buckets, which stay in the cache; it is sealed when a batch
 * would overflow it; sealed runs spill when they outgrow the budget. After the finish, slices.c
 * reads them. One thread adds; then any may read.
 *
 * Invariants: a position counts every row that has passed, kept or not, and is below KP_RUN_ROWS.
 * After the finish, either all runs have spilled or none has. Their `starts`, stretches and `kept`
 * always stay in memory. */
#include "kernel/runs.h"

#include "base/wide.h"

enum {
    SEGMENT_RUNS = 48, /* they fit the arena's largest block, which is then used again and again */
    BUCKET_ROWS = 168, /* seldom too few; an odd number of cache lines, so the buckets share none */
    MOST_OVERFLOW = 4 * KP_BATCH_ROWS,
    LONGEST_GAP = 8 * sizeof(kp_stretch), /* in rows, each of which takes a bit of `kept` */
};

typedef struct overflow_row {
    uint64_t fingerprint;
    uint16_t position;
} overflow_row;

/* A partition's rows. Past its count there is room to read a word's worth of necks. */
typedef struct bucket {
    uint64_t *fingerprints;
    uint16_t *positions;
} bucket;

struct kp_open_run {
    size_t passed; /* rows, kept or not */
    size_t count;  /* kept rows */
    KP_VECTOR(kp_stretch) stretches;
    kp_arena joined; /* buckets with their overflow, while the run is sealed */
    size_t overflow_count;
    uint32_t sizes[KP_PARTITIONS]; /* overflow included */
    uint64_t kept[KP_RUN_ROWS / 64 + 1];

    uint64_t fingerprints[KP_PARTITIONS + 1][BUCKET_ROWS];
    uint16_t positions[KP_PARTITIONS][BUCKET_ROWS];
    overflow_row overflow[MOST_OVERFLOW];
};

static void reopen(struct kp_open_run *open) {
    open->passed = open->count = open->stretches.count = open->overflow_count = 0;
    kp_arena_reset(&open->joined);
    memset(open->sizes, 0, sizeof open->sizes);
    memset(open->kept, 0, sizeof open->kept);
}

/* ---- Spilling ---- */

static bool spill_segment(kp_runs *runs) {
    const size_t count = KP_MIN(runs->sealed.count - runs->spilled_count, (size_t)SEGMENT_RUNS);
    const kp_run *first = runs->sealed.items + runs->spilled_count;
    kp_run_segment segment = {runs->spilled_count, count, {kp_spill_offset(runs->budget)}};
    bool spilled = true;
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        for (const kp_run *run = first; spilled && run < first + count; run++) {
            spilled = kp_spill_write(runs->budget, run->words + run->starts[partition],
                                     kp_run_words(run, partition) * sizeof *run->words);
        }
        segment.offsets[partition + 1] = kp_spill_offset(runs->budget);
    }
    runs->spilled_count += count;
    return spilled && KP_PUSH(runs->segments, segment);
}

static bool spill(kp_runs *runs) {
    bool spilled = true;
    while (spilled && runs->spilled_count < runs->sealed.count) {
        spilled = spill_segment(runs);
    }
    kp_arena_reset(&runs->bulk);
    return spilled && kp_spill_flush(runs->budget);
}

static bool is_full(const kp_runs *runs) {
    return kp_arena_size(&runs->bulk) > runs->budget.bytes ||
           (runs->spilled_count > 0 && runs->sealed.count - runs->spilled_count == SEGMENT_RUNS);
}

/* ---- Sealing ---- */

static bool join_overflow(struct kp_open_run *open, bucket *buckets) {
    uint32_t next[KP_PARTITIONS];
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        const size_t size = open->sizes[partition];
        bucket *own = &buckets[partition];
        *own = (bucket){open->fingerprints[partition], open->positions[partition]};
        next[partition] = BUCKET_ROWS;
        if (size > BUCKET_ROWS) {
            *own = (bucket){
                KP_COPY(&open->joined, own->fingerprints, BUCKET_ROWS, size + KP_NECKS_A_WORD),
                KP_COPY(&open->joined, own->positions, BUCKET_ROWS, size)};
        }
        if (own->fingerprints == NULL || own->positions == NULL) {
            return false;
        }
    }
    for (const overflow_row *row = open->overflow; row < open->overflow + open->overflow_count;
         row++) {
        const size_t partition = kp_partition_of(row->fingerprint);
        buckets[partition].fingerprints[next[partition]] = row->fingerprint;
        buckets[partition].positions[next[partition]++] = row->position;
    }
    return true;
}

static kp_run_kind choose_kind(kp_runs *runs, const bucket *buckets, bool is_last) {
    if (runs->watcher == NULL) {
        return KP_RUN_WIDE;
    }
    for (size_t partition = 0; !is_last && partition < KP_PARTITIONS / KP_WATCHED_ONE_IN;
         partition++) {
        kp_watch_add(runs->watcher, buckets[partition].fingerprints, runs->open->sizes[partition]);
    }
    const kp_watch *watch = runs->watcher->watch;
    return kp_watch_rows(watch) < runs->wide_rows || kp_watch_expects_repeats(watch)
               ? KP_RUN_WIDE
               : KP_RUN_NARROW;
}

static inline size_t words_for(kp_run_kind kind, size_t count) {
    return kind == KP_RUN_WIDE ? 2 * count + (count + 3) / 4
                               : count + (count + KP_NECKS_A_WORD - 1) / KP_NECKS_A_WORD;
}

static inline void write_wide(const uint64_t *restrict fingerprints,
                              const uint16_t *restrict positions, size_t count,
                              uint32_t *restrict words) {
    words[words_for(KP_RUN_WIDE, count) - 1] = 0;
    for (size_t index = 0; index < count; index++) {
        words[index] = (uint32_t)fingerprints[index];
    }
    for (size_t index = 0; index < count; index++) {
        words[count + index] = ((uint32_t)(fingerprints[index] >> 32) & ((1 << KP_TAIL_BITS) - 1)) |
                               (uint32_t)positions[index] << KP_TAIL_BITS;
    }
    uint8_t *rests = (uint8_t *)(words + 2 * count);
    for (size_t index = 0; index < count; index++) {
        rests[index] = (uint8_t)(positions[index] >> KP_PARTITION_BITS);
    }
}

/* Each fifth of the rows has its own bits of the words, so that the loop vectorizes. */
static inline void write_narrow(const uint64_t *restrict fingerprints, size_t count,
                                uint32_t *restrict words) {
    for (size_t index = 0; index < count; index++) {
        words[index] = (uint32_t)fingerprints[index];
    }
    const size_t fifth = words_for(KP_RUN_NARROW, count) - count;
    for (size_t index = 0; index < fifth; index++) {
        uint64_t necks = 0;
        for (size_t part = 0; part < KP_NECKS_A_WORD; part++) {
            necks |= (fingerprints[part * fifth + index] >> 32 & ((1 << KP_NECK_BITS) - 1))
                     << part * KP_NECK_BITS;
        }
        words[count + index] = (uint32_t)necks;
    }
}

KP_WIDE static void write_slices(const kp_run *run, const bucket *buckets, uint32_t *words) {
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        const bucket from = buckets[partition];
        const size_t count = kp_run_count(run, partition);
        if (run->kind != KP_RUN_WIDE) {
            write_narrow(from.fingerprints, count, words + run->starts[partition]);
        } else if (count > 0) {
            write_wide(from.fingerprints, from.positions, count, words + run->starts[partition]);
        }
    }
}

static bool seal(kp_runs *runs, bool is_last) {
    struct kp_open_run *open = runs->open;
    bucket buckets[KP_PARTITIONS];
    uint32_t *starts = KP_NEW(&runs->index, uint32_t, KP_PARTITIONS + 1);
    if (starts == NULL || !join_overflow(open, buckets)) {
        return false;
    }
    const kp_run_kind kind = choose_kind(runs, buckets, is_last);
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        starts[partition + 1] =
            starts[partition] + (uint32_t)words_for(kind, open->sizes[partition]);
    }
    uint32_t *words =
        kp_arena_aligned(&runs->bulk, (starts[KP_PARTITIONS] + KP_SLICE_PADDING) * sizeof *words);
    const bool has_gaps = open->count < open->passed;
    kp_row_id lowest_row = KP_NO_ROW;
    for (size_t index = 0; index < open->stretches.count; index++) {
        lowest_row = KP_MIN(lowest_row, open->stretches.items[index].row);
    }
    const kp_run run = {
        kind,
        .lowest_row = lowest_row,
        .words = words,
        .starts = starts,
        .passed = open->passed,
        .kept = has_gaps ? KP_COPY(&runs->index, open->kept, (open->passed + 63) / 64, 1) : NULL,
        .stretches = KP_COPY(&runs->index, open->stretches.items, open->stretches.count, 0),
        .stretch_count = open->stretches.count};
    if (words == NULL || run.stretches == NULL || (has_gaps && run.kept == NULL)) {
        return false;
    }
    write_slices(&run, buckets, words);
    runs->rows[kind] += open->count;
    reopen(open);
    return KP_PUSH(runs->sealed, run) && (!is_full(runs) || spill(runs));
}

/* ---- Adding ---- */

static bool add_stretch(struct kp_open_run *open, size_t position, kp_row_id row) {
    if (open->stretches.count > 0) {
        const kp_stretch last = open->stretches.items[open->stretches.count - 1];
        if (last.row + (position - last.position) == row) {
            return true;
        }
    }
    return KP_PUSH(open->stretches, (kp_stretch){position, row});
}

static inline void deal(struct kp_open_run *open, uint64_t fingerprint, size_t position) {
    const size_t partition = kp_partition_of(fingerprint);
    const size_t place = open->sizes[partition]++;
    if (__builtin_expect(place < BUCKET_ROWS, 1)) {
        open->fingerprints[partition][place] = fingerprint;
        open->positions[partition][place] = (uint16_t)position;
    } else {
        open->overflow[open->overflow_count++] = (overflow_row){fingerprint, (uint16_t)position};
    }
}

KP_WIDE static void add_kept(struct kp_open_run *open, const kp_keys *keys) {
    const size_t passed = open->passed;
    const size_t count = keys->count;
    if (keys->kept_count == count) {
        for (size_t row = 0; row < count; row++) {
            deal(open, keys->fingerprints[row], passed + row);
        }
    } else {
        KP_EACH_KEPT (row, keys) {
            deal(open, keys->fingerprints[row], passed + row);
        }
    }
    for (size_t word = 0; word * 64 < count; word++) {
        const uint64_t bits = keys->kept.words[word];
        open->kept[passed / 64 + word] |= bits << passed % 64;
        open->kept[passed / 64 + word + 1] |= bits >> (63 - passed % 64) >> 1;
    }
    open->count += keys->kept_count;
    open->passed += count;
}

/* Rows that a batch leaves out pass too, where they are few: a stretch for each gap could take more
 * than the fingerprints do, and can't spill. */
static bool add_scattered(kp_runs *runs, const kp_keys *keys, const kp_row_id *rows) {
    struct kp_open_run *open = runs->open;
    KP_EACH_KEPT (row, keys) {
        if ((open->passed + LONGEST_GAP >= KP_RUN_ROWS || open->overflow_count == MOST_OVERFLOW) &&
            !seal(runs, false)) {
            return false;
        }
        size_t position = open->passed;
        if (open->stretches.count > 0) {
            const kp_stretch last = open->stretches.items[open->stretches.count - 1];
            const uint64_t gap = rows[row] - (last.row + (position - last.position));
            position += gap <= LONGEST_GAP ? gap : 0;
        }
        if (!add_stretch(open, position, rows[row])) {
            return false;
        }
        deal(open, keys->fingerprints[row], position);
        open->kept[position / 64] |= (uint64_t)1 << position % 64;
        open->count++;
        open->passed = position + 1;
    }
    return true;
}

bool kp_runs_add(kp_runs *runs, const kp_keys *keys, const kp_batch *batch) {
    if (keys->kept_count == 0) {
        return true;
    }
    if (runs->open == NULL && (runs->open = calloc(1, sizeof *runs->open)) == NULL) {
        return false;
    }
    if (batch->rows != NULL) {
        return add_scattered(runs, keys, batch->rows);
    }
    struct kp_open_run *open = runs->open;
    if ((open->passed + batch->count > KP_RUN_ROWS ||
         open->overflow_count + keys->kept_count > MOST_OVERFLOW) &&
        !seal(runs, false)) {
        return false;
    }
    if (!add_stretch(open, open->passed, batch->first_row)) {
        return false;
    }
    add_kept(open, keys);
    return true;
}

static void free_open_run(kp_runs *runs) {
    if (runs->open != NULL) {
        free(runs->open->stretches.items);
        kp_arena_free(&runs->open->joined);
        free(runs->open);
        runs->open = NULL;
    }
}

bool kp_runs_finish(kp_runs *runs) {
    bool sealed = runs->open == NULL || runs->open->count == 0 || seal(runs, true);
    free_open_run(runs);
    if (sealed && runs->spilled_count > 0) {
        sealed = spill(runs);
        kp_arena_free(&runs->bulk);
    }
    return sealed;
}

/* ---- Reading rows again ---- */

void kp_run_list(const kp_run *run, kp_row_set *rows) {
    for (size_t index = 0; index < run->stretch_count; index++) {
        const kp_stretch stretch = run->stretches[index];
        const size_t end =
            index + 1 < run->stretch_count ? run->stretches[index + 1].position : run->passed;
        for (size_t at = stretch.position; at < end; at += 64 - at % 64) {
            const uint64_t kept = run->kept != NULL ? run->kept[at / 64] : UINT64_MAX;
            const uint64_t within = UINT64_MAX >> (64 - KP_MIN(end - at, 64));
            kp_row_set_add_bits(rows, stretch.row + (at - stretch.position),
                                kept >> at % 64 & within);
        }
    }
}

void kp_runs_widen(kp_runs *runs, kp_row_set *rows) {
    for (size_t index = 0; index < runs->sealed.count; index++) {
        kp_run *run = &runs->sealed.items[index];
        if (run->kind == KP_RUN_NARROW) {
            kp_run_list(run, rows);
            run->kind = KP_RUN_DROPPED;
            run->is_doubted = false;
        }
    }
    runs->rows[KP_RUN_NARROW] = 0;
    runs->watcher = NULL;
}

void kp_runs_free(kp_runs *runs) {
    free_open_run(runs);
    free(runs->sealed.items);
    free(runs->segments.items);
    kp_arena_free(&runs->bulk);
    kp_arena_free(&runs->index);
    *runs = (kp_runs){0};
}

/* Add fills the open run, which is sealed when a batch would overflow it; sealed runs spill when
 * they outgrow the budget. After the finish, slices.c reads them. One thread adds; then any may
 * read.
 *
 * Invariants: a position counts every row that has passed, kept or not, and is below KP_RUN_ROWS.
 * Sealing keeps the order of a partition's rows. After the finish, either all runs have spilled or
 * none has. Their `starts` and stretches always stay in memory. */
#include "kernel/runs.h"

#include "base/wide.h"

/* A segment fits the arena's largest block, which is then used again and again. */
enum { SEGMENT_RUNS = 32 };

struct kp_open_run {
    size_t passed; /* rows, kept or not */
    size_t count;  /* kept rows */
    KP_VECTOR(kp_stretch) stretches;
    uint32_t sizes[KP_PARTITIONS];
    uint64_t fingerprints[KP_RUN_ROWS];
    uint16_t positions[KP_RUN_ROWS];
};

static void reopen(struct kp_open_run *open) {
    open->passed = 0;
    open->count = 0;
    open->stretches.count = 0;
    memset(open->sizes, 0, sizeof open->sizes);
}

static bool spill_partition(const kp_runs *runs, kp_run_segment *segment, size_t partition) {
    const kp_run *first = runs->sealed.items + segment->first_run;
    const kp_run *end = first + segment->run_count;
    bool spilled = true;
    for (const kp_run *run = first; spilled && run < end; run++) {
        segment->rows[partition] += (uint32_t)kp_run_count(run, partition);
        spilled = kp_spill_write(runs->budget, run->fingerprints + run->starts[partition],
                                 kp_run_count(run, partition) * sizeof(uint64_t));
    }
    for (const kp_run *run = first; spilled && run < end; run++) {
        spilled = kp_spill_write(runs->budget, run->positions + run->starts[partition],
                                 kp_run_count(run, partition) * sizeof(uint16_t));
    }
    spilled = spilled && kp_spill_write(runs->budget, &(uint64_t){0},
                                        -segment->rows[partition] % 4 * sizeof(uint16_t));
    segment->offsets[partition + 1] = kp_spill_offset(runs->budget);
    return spilled;
}

static bool spill(kp_runs *runs) {
    bool spilled = true;
    while (spilled && runs->spilled_count < runs->sealed.count) {
        const size_t count = KP_MIN(runs->sealed.count - runs->spilled_count, (size_t)SEGMENT_RUNS);
        kp_run_segment segment = {runs->spilled_count, count,
                                  .offsets = {kp_spill_offset(runs->budget)}};
        for (size_t partition = 0; spilled && partition < KP_PARTITIONS; partition++) {
            spilled = spill_partition(runs, &segment, partition);
        }
        runs->spilled_count += count;
        spilled = spilled && KP_PUSH(runs->segments, segment);
    }
    runs->held = 0;
    kp_arena_reset(&runs->bulk);
    return spilled && kp_spill_flush(runs->budget);
}

static bool is_full(const kp_runs *runs) {
    return runs->held > runs->budget.bytes ||
           (runs->spilled_count > 0 && runs->sealed.count - runs->spilled_count == SEGMENT_RUNS);
}

static bool seal(kp_runs *runs) {
    struct kp_open_run *open = runs->open;
    const size_t count = open->count;
    uint64_t *restrict fingerprints = kp_arena_aligned(&runs->bulk, count * sizeof(uint64_t));
    uint16_t *restrict positions = kp_arena_aligned(&runs->bulk, count * sizeof(uint16_t));
    uint32_t *starts = KP_NEW(&runs->index, uint32_t, KP_PARTITIONS + 1);
    kp_stretch *stretches = KP_NEW(&runs->index, kp_stretch, open->stretches.count);
    if (fingerprints == NULL || positions == NULL || starts == NULL || stretches == NULL) {
        return false;
    }
    memcpy(stretches, open->stretches.items, open->stretches.count * sizeof *stretches);

    /* Writing in order brings the lines into the cache far quicker than scattered writes would. */
    memset(fingerprints, 0, count * sizeof *fingerprints);
    memset(positions, 0, count * sizeof *positions);
    uint32_t next[KP_PARTITIONS];
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        next[partition] = starts[partition];
        starts[partition + 1] = starts[partition] + open->sizes[partition];
    }
    for (size_t index = 0; index < count; index++) {
        const uint64_t fingerprint = open->fingerprints[index];
        const uint32_t place = next[kp_partition_of(fingerprint)]++;
        fingerprints[place] = fingerprint;
        positions[place] = open->positions[index];
    }
    const kp_run run = {fingerprints, positions, starts, stretches, open->stretches.count};
    reopen(open);
    runs->held += count * (sizeof *fingerprints + sizeof *positions);
    return KP_PUSH(runs->sealed, run) && (!is_full(runs) || spill(runs));
}

static bool add_stretch(struct kp_open_run *open, size_t position, kp_row_id row) {
    if (open->stretches.count > 0) {
        const kp_stretch last = open->stretches.items[open->stretches.count - 1];
        if (last.row + (position - last.position) == row) {
            return true;
        }
    }
    return KP_PUSH(open->stretches, (kp_stretch){position, row});
}

KP_WIDE static void add_kept(struct kp_open_run *open, const kp_keys *keys) {
    uint64_t *restrict fingerprints = open->fingerprints + open->count;
    uint16_t *restrict positions = open->positions + open->count;
    const size_t passed = open->passed;
    const size_t count = keys->count;
    const size_t kept_count = keys->kept_count;
    if (kept_count == count) {
        memcpy(fingerprints, keys->fingerprints, count * sizeof *fingerprints);
        for (size_t row = 0; row < count; row++) {
            positions[row] = (uint16_t)(passed + row);
        }
    } else {
        for (size_t word = 0, place = 0; word * 64 < count; word++) {
            for (uint64_t rest = keys->kept.words[word]; rest != 0; rest &= rest - 1, place++) {
                const size_t row = word * 64 + (size_t)__builtin_ctzll(rest);
                fingerprints[place] = keys->fingerprints[row];
                positions[place] = (uint16_t)(passed + row);
            }
        }
    }
    for (size_t place = 0; place < kept_count; place++) {
        open->sizes[kp_partition_of(fingerprints[place])]++;
    }
    open->count += kept_count;
    open->passed += count;
}

bool kp_runs_add(kp_runs *runs, const kp_keys *keys, const kp_batch *batch) {
    if (keys->kept_count == 0) {
        return true;
    }
    if (runs->open == NULL) {
        /* Few rows touch little of it. */
        runs->open = malloc(sizeof *runs->open);
        if (runs->open != NULL) {
            memset(runs->open, 0, offsetof(struct kp_open_run, fingerprints));
        }
    }
    struct kp_open_run *open = runs->open;
    if (open == NULL || (open->passed + batch->count > KP_RUN_ROWS && !seal(runs))) {
        return false;
    }
    for (size_t row = 0; row < (batch->rows != NULL ? batch->count : 1); row++) {
        if (!add_stretch(open, open->passed + row, kp_batch_row(batch, row))) {
            return false;
        }
    }
    add_kept(open, keys);
    return true;
}

static void free_open_run(kp_runs *runs) {
    if (runs->open != NULL) {
        free(runs->open->stretches.items);
        free(runs->open);
        runs->open = NULL;
    }
}

bool kp_runs_finish(kp_runs *runs) {
    bool sealed = runs->open == NULL || runs->open->count == 0 || seal(runs);
    free_open_run(runs);
    if (sealed && runs->spilled_count > 0) {
        sealed = spill(runs);
        kp_arena_free(&runs->bulk);
    }
    return sealed;
}

uint64_t kp_runs_list(const kp_runs *runs, kp_row_set *rows) {
    uint64_t count = 0;
    for (size_t number = 0; number < runs->sealed.count; number++) {
        const kp_run *run = &runs->sealed.items[number];
        for (size_t index = 0; index < run->starts[KP_PARTITIONS]; index++) {
            kp_row_set_add(rows, kp_run_row(run, run->positions[index]));
        }
        count += run->starts[KP_PARTITIONS];
    }
    return count;
}

void kp_runs_free(kp_runs *runs) {
    free_open_run(runs);
    free(runs->sealed.items);
    free(runs->segments.items);
    kp_arena_free(&runs->bulk);
    kp_arena_free(&runs->index);
    *runs = (kp_runs){0};
}

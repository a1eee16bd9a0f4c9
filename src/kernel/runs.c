#include "kernel/runs.h"

struct kp_open_run {
    size_t passed; /* rows, kept or not */
    size_t count;  /* kept rows */
    KP_VECTOR(kp_stretch) stretches;
    uint32_t sizes[KP_PARTITIONS];
    uint64_t fingerprints[KP_RUN_ROWS + 1];
    uint16_t positions[KP_RUN_ROWS + 1];
};

static void reopen(struct kp_open_run *open) {
    open->passed = 0;
    open->count = 0;
    open->stretches.count = 0;
    memset(open->sizes, 0, sizeof open->sizes);
}

static bool seal(kp_runs *runs) {
    struct kp_open_run *open = runs->open;
    const size_t count = open->count;
    uint64_t *restrict fingerprints = kp_arena_aligned(&runs->arena, count * sizeof(uint64_t));
    uint16_t *restrict positions = kp_arena_aligned(&runs->arena, count * sizeof(uint16_t));
    uint32_t *starts = KP_NEW(&runs->arena, uint32_t, KP_PARTITIONS + 1);
    kp_stretch *stretches = KP_NEW(&runs->arena, kp_stretch, open->stretches.count);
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
    return KP_PUSH(runs->sealed, run);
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

static void add_kept(struct kp_open_run *open, const kp_keys *keys) {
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
        for (size_t row = 0, place = 0; row < count; row++) {
            fingerprints[place] = keys->fingerprints[row];
            positions[place] = (uint16_t)(passed + row);
            place += kp_mask_has(&keys->kept, row);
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
        runs->open = calloc(1, sizeof *runs->open);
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
    const bool sealed = runs->open == NULL || runs->open->count == 0 || seal(runs);
    free_open_run(runs);
    return sealed;
}

void kp_runs_free(kp_runs *runs) {
    free_open_run(runs);
    free(runs->sealed.items);
    kp_arena_free(&runs->arena);
    *runs = (kp_runs){0};
}

/* Add, finish, and then grouping.c reads the blocks and the segments. One thread adds; between
 * adds, any may read.
 *
 * Invariants: a key's candidates all lie in the partition of its fingerprint, and their counts sum
 * to its rows. A row is counted into an earlier candidate only when `row_limit` lower rows of its
 * key are stored, so a group's first rows are never lost. `recent` points into the arena, and so
 * goes with each spill. */
#include "kernel/candidates.h"

enum {
    FIRST_BLOCK = 512,
    BYTES_AHEAD = 1024,
    LARGEST_BLOCK = 32 << 10,
    RECENT_KEYS = 1 << 12,
    LEAST_SEGMENT = 512 << 10
};

/* Lets a frequent key be counted rather than stored, so that it takes little memory. */
struct kp_recent_key {
    uint64_t fingerprint;
    kp_candidate *latest; /* the highest row of those stored */
    size_t stored;
    kp_row_id last_row; /* that was added */
};

static kp_candidate *store(kp_candidates *candidates, uint64_t fingerprint, kp_row_id row,
                           kp_text key, uint64_t count) {
    kp_candidate_block **newest = &candidates->blocks[kp_partition_of(fingerprint)];
    kp_candidate_block *block = *newest;
    const size_t size = kp_candidate_size(key.size);
    if (block == NULL || block->size - block->used < size) {
        const size_t usual = block == NULL ? FIRST_BLOCK : KP_MIN(block->size * 2, LARGEST_BLOCK);
        block = kp_arena_aligned(&candidates->arena, sizeof *block + KP_MAX(usual, size));
        if (block == NULL) {
            return NULL;
        }
        *block = (kp_candidate_block){.older = *newest, .size = KP_MAX(usual, size)};
        *newest = block;
        candidates->bytes += sizeof *block + block->size;
    }
    kp_candidate *stored = (kp_candidate *)(block->bytes + block->used);
    block->used += size;
    candidates->stored++;
    *stored = (kp_candidate){fingerprint, row, count, (uint32_t)key.size};
    memcpy(stored->key, key.data, key.size);
    __builtin_prefetch(block->bytes + block->used + 64, 1);
    return stored;
}

static bool add_row(kp_candidates *candidates, uint64_t fingerprint, kp_row_id row, kp_text key,
                    uint64_t count, kp_row_id twin) {
    struct kp_recent_key *recent = &candidates->recent[fingerprint % RECENT_KEYS];
    const bool continues =
        recent->fingerprint == fingerprint && recent->latest != NULL && recent->latest->row < row &&
        (recent->last_row == twin || kp_text_equal(kp_candidate_key(recent->latest), key));
    if (continues && recent->stored >= candidates->row_limit) {
        recent->latest->count += count;
        recent->last_row = row;
        return true;
    }
    kp_candidate *stored = store(candidates, fingerprint, row, key, count);
    *recent = (struct kp_recent_key){fingerprint, stored, continues ? recent->stored + 1 : 1, row};
    return stored != NULL;
}

static bool spill(kp_candidates *candidates) {
    kp_candidate_segment segment = {{kp_spill_offset(candidates->budget)}};
    bool spilled = true;
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        for (const kp_candidate_block *block = candidates->blocks[partition];
             spilled && block != NULL; block = block->older) {
            spilled = kp_spill_write(candidates->budget, block->bytes, block->used);
        }
        candidates->blocks[partition] = NULL;
        segment.offsets[partition + 1] = kp_spill_offset(candidates->budget);
    }
    candidates->recent = NULL;
    candidates->bytes = 0;
    kp_arena_reset(&candidates->arena);
    return spilled && kp_spill_flush(candidates->budget) && KP_PUSH(candidates->segments, segment);
}

static bool keep_within_budget(kp_candidates *candidates) {
    return candidates->bytes < KP_MAX(candidates->budget.bytes, (size_t)LEAST_SEGMENT) ||
           spill(candidates);
}

bool kp_candidates_add(kp_candidates *candidates, uint64_t fingerprint, kp_text key, kp_row_id row,
                       uint64_t count, kp_row_id twin) {
    if (candidates->recent == NULL) {
        candidates->recent = KP_NEW(&candidates->arena, struct kp_recent_key, RECENT_KEYS);
    }
    return candidates->recent != NULL && key.data != NULL && key.size <= UINT32_MAX &&
           add_row(candidates, fingerprint, row, key, count, twin) &&
           keep_within_budget(candidates);
}

bool kp_candidates_add_batch(kp_candidates *candidates, kp_keys *keys, const kp_batch *batch) {
    kp_twins twins = {0};
    kp_row_id last_rows[KP_BATCH_ROWS] = {0}; /* by the first of the twins */
    kp_text key = {0};
    size_t encoded = SIZE_MAX;
    KP_EACH_KEPT (row, keys) {
        const size_t first = kp_key_twin(keys, &twins, row);
        key = first != encoded ? kp_keys_encode(keys, encoded = first) : key;
        if (!kp_candidates_add(candidates, keys->fingerprints[row], key, kp_batch_row(batch, row),
                               kp_key_weight(keys, row),
                               first != row ? last_rows[first] : KP_NO_ROW)) {
            return false;
        }
        last_rows[first] = kp_batch_row(batch, row);
    }
    return true;
}

static bool visit_all(kp_text stored, kp_candidate_fn visit, void *context) {
    bool visited = true;
    for (size_t at = 0; visited && at < stored.size;) {
        const kp_candidate *next = (const kp_candidate *)(stored.data + at);
        __builtin_prefetch(stored.data + KP_MIN(at + BYTES_AHEAD, stored.size));
        visited = visit(context, next);
        at += kp_candidate_size(next->size);
    }
    return visited;
}

bool kp_candidates_each(const kp_candidates *candidates, size_t partition, kp_buffer *loaded,
                        kp_candidate_fn visit, void *context) {
    bool visited = true;
    for (const kp_candidate_block *block = candidates->blocks[partition]; visited && block != NULL;
         block = block->older) {
        visited = visit_all((kp_text){block->bytes, block->used}, visit, context);
    }
    for (size_t index = 0; visited && index < candidates->segments.count; index++) {
        const uint64_t *offsets = candidates->segments.items[index].offsets + partition;
        const size_t size = offsets[1] - offsets[0];
        visited = kp_buffer_reserve(loaded, size) &&
                  kp_spill_read(candidates->budget, offsets[0], loaded->data, size) &&
                  visit_all((kp_text){loaded->data, size}, visit, context);
    }
    return visited;
}

bool kp_candidates_finish(kp_candidates *candidates) {
    if (candidates->segments.count == 0) {
        return true;
    }
    const bool spilled = spill(candidates);
    kp_arena_free(&candidates->arena);
    return spilled;
}

void kp_candidates_free(kp_candidates *candidates) {
    kp_arena_free(&candidates->arena);
    free(candidates->segments.items);
    *candidates = (kp_candidates){0};
}

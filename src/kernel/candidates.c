/* Add, finish, and then grouping.c reads the blocks and the segments. One thread adds; between
 * adds, any may read. A record is its key after one of two headers. Both start with the fingerprint
 * less its top byte, which the partition gives:
 *
 *     brief:  | 7: fingerprint | 1: size | 4: its row less that of the record before |
 *     full:   | 7: fingerprint | 1: FULL | 8: row | 8: count | 4: size |
 *
 * Invariants: a key's candidates all lie in the partition of its fingerprint, and their counts sum
 * to its rows. A row is counted into an earlier candidate only when `row_limit` lower rows of its
 * key are stored, so a group's first rows are never lost. A block starts with a full record, so
 * blocks can be read in any order. `recent` points into the arena, and so goes with each spill. */
#include "kernel/candidates.h"

#include "base/wide.h"
#include "base/workers.h"

enum {
    FIRST_BLOCK = 512,
    BYTES_AHEAD = 2048,
    LARGEST_BLOCK = 32 << 10,
    RECENT_KEYS = 1 << 12,
    LEAST_SEGMENT = 512 << 10,
    VISITED_AT_ONCE = 64,
    FULL = UINT8_MAX,
};

_Static_assert(KP_PARTITION_BITS >= 8, "the partition gives a fingerprint's top byte");

typedef struct __attribute__((packed, may_alias)) brief_record {
    uint64_t head;
    int32_t step;
    char key[];
} brief_record;

typedef struct __attribute__((packed, may_alias)) full_record {
    uint64_t head;
    kp_row_id row;
    uint64_t count;
    uint32_t size;
    char key[];
} full_record;

typedef struct kp_candidate_block {
    struct kp_candidate_block *older;
    size_t used;
    size_t size;
    kp_row_id last_row;
    char bytes[];
} block;

/* Lets a frequent key be counted rather than stored, so that it takes little memory. */
struct kp_recent_key {
    uint64_t fingerprint;
    brief_record *latest; /* or a full one */
    size_t stored;
    kp_row_id last_row; /* that was added, and the highest of those */
};

KP_INLINE bool is_full(const brief_record *record) {
    return (uint8_t)record->head == FULL;
}

KP_INLINE kp_text key_of(const brief_record *record) {
    const full_record *full = (const full_record *)record;
    return is_full(record) ? (kp_text){full->key, full->size}
                           : (kp_text){record->key, (uint8_t)record->head};
}

static block *add_block(kp_candidates *candidates, block **newest, size_t least) {
    const size_t usual = *newest == NULL ? FIRST_BLOCK : KP_MIN((*newest)->size * 2, LARGEST_BLOCK);
    block *added = kp_arena_aligned(&candidates->arena, sizeof *added + KP_MAX(usual, least));
    if (added != NULL) {
        *added = (block){.older = *newest, .size = KP_MAX(usual, least)};
        *newest = added;
        candidates->bytes += sizeof *added + added->size;
    }
    return added;
}

KP_INLINE brief_record *store(kp_candidates *candidates, kp_candidate candidate,
                              bool may_be_brief) {
    block **newest = &candidates->blocks[kp_partition_of(candidate.fingerprint)];
    block *own = *newest;
    const size_t most = sizeof(full_record) + candidate.key.size;
    if ((own == NULL || own->size - own->used < most) &&
        (own = add_block(candidates, newest, most)) == NULL) {
        return NULL;
    }
    brief_record *record = (brief_record *)(own->bytes + own->used);
    const int64_t step = (int64_t)(candidate.row - own->last_row);
    char *key = record->key;
    if (may_be_brief && own->used > 0 && candidate.count == 1 && candidate.key.size < FULL &&
        step == (int32_t)step) {
        *record = (brief_record){candidate.fingerprint << 8 | candidate.key.size, (int32_t)step};
    } else {
        full_record *full = (full_record *)record;
        *full = (full_record){candidate.fingerprint << 8 | FULL, candidate.row, candidate.count,
                              (uint32_t)candidate.key.size};
        key = full->key;
    }
    memcpy(key, candidate.key.data, candidate.key.size);
    own->used = (size_t)(key - own->bytes) + candidate.key.size;
    own->last_row = candidate.row;
    candidates->stored++;
    __builtin_prefetch(own->bytes + own->used + 128, 1);
    return record;
}

KP_INLINE bool add_row(kp_candidates *candidates, kp_candidate candidate, kp_row_id twin) {
    struct kp_recent_key *recent = &candidates->recent[candidate.fingerprint % RECENT_KEYS];
    const bool continues =
        recent->fingerprint == candidate.fingerprint && recent->latest != NULL &&
        recent->last_row < candidate.row &&
        (recent->last_row == twin || kp_text_equal(key_of(recent->latest), candidate.key));
    if (continues && recent->stored >= candidates->row_limit && is_full(recent->latest)) {
        ((full_record *)recent->latest)->count += candidate.count;
        recent->last_row = candidate.row;
        return true;
    }
    const size_t stored = continues ? recent->stored + 1 : 1;
    brief_record *latest =
        store(candidates, candidate, !continues || stored < candidates->row_limit);
    *recent = (struct kp_recent_key){candidate.fingerprint, latest, stored, candidate.row};
    return latest != NULL;
}

static bool spill(kp_candidates *candidates) {
    kp_candidate_segment segment = {{kp_spill_offset(candidates->budget)}};
    bool spilled = true;
    for (size_t partition = 0; partition < KP_PARTITIONS; partition++) {
        for (const block *next = candidates->blocks[partition]; spilled && next != NULL;
             next = next->older) {
            spilled = kp_spill_write(candidates->budget, next->bytes, next->used);
        }
        candidates->blocks[partition] = NULL;
        segment.offsets[partition + 1] = kp_spill_offset(candidates->budget);
    }
    candidates->recent = NULL;
    candidates->bytes = 0;
    kp_arena_reset(&candidates->arena);
    return spilled && kp_spill_flush(candidates->budget) && KP_PUSH(candidates->segments, segment);
}

KP_INLINE bool add(kp_candidates *candidates, kp_candidate candidate, kp_row_id twin) {
    if (candidates->recent == NULL) {
        candidates->recent = KP_NEW(&candidates->arena, struct kp_recent_key, RECENT_KEYS);
    }
    return candidates->recent != NULL && candidate.key.data != NULL &&
           candidate.key.size <= UINT32_MAX && add_row(candidates, candidate, twin) &&
           (candidates->bytes < KP_MAX(candidates->budget.bytes, (size_t)LEAST_SEGMENT) ||
            spill(candidates));
}

bool kp_candidates_add(kp_candidates *candidates, uint64_t fingerprint, kp_text key, kp_row_id row,
                       uint64_t count, kp_row_id twin) {
    return add(candidates, (kp_candidate){fingerprint, row, count, key}, twin);
}

bool kp_candidates_add_batch(kp_candidates *candidates, kp_keys *keys, const kp_batch *batch) {
    kp_twins twins = {0};
    kp_row_id last_rows[KP_BATCH_ROWS] = {0}; /* by the first of the twins */
    kp_text key = {0};
    size_t encoded = SIZE_MAX;
    KP_EACH_KEPT (row, keys) {
        const size_t first = kp_key_twin(keys, &twins, row);
        key = first != encoded ? kp_keys_encode(keys, encoded = first) : key;
        const kp_candidate candidate = {keys->fingerprints[row], kp_batch_row(batch, row),
                                        kp_key_weight(keys, row), key};
        if (!add(candidates, candidate, first != row ? last_rows[first] : KP_NO_ROW)) {
            return false;
        }
        last_rows[first] = candidate.row;
    }
    return true;
}

static bool visit_all(kp_text stored, size_t partition, kp_candidates_fn visit, void *context) {
    const uint64_t top = (uint64_t)partition << (64 - KP_PARTITION_BITS);
    const char *const end = stored.data + stored.size;
    kp_row_id row = 0;
    bool visited = true;
    for (const char *at = stored.data; visited && at < end;) {
        kp_candidate some[VISITED_AT_ONCE];
        size_t count = 0;
        for (; count < VISITED_AT_ONCE && at < end; count++) {
            const brief_record *record = (const brief_record *)at;
            const full_record *full = (const full_record *)at;
            const kp_text key = key_of(record);
            row = is_full(record) ? full->row : row + (uint64_t)(int64_t)record->step;
            some[count] = (kp_candidate){top | record->head >> 8, row,
                                         is_full(record) ? full->count : 1, key};
            __builtin_prefetch(at + KP_MIN(BYTES_AHEAD, end - at));
            at = key.data + key.size;
        }
        visited = visit(context, some, count);
    }
    return visited;
}

bool kp_candidates_each(const kp_candidates *candidates, size_t partition, kp_buffer *loaded,
                        kp_candidates_fn visit, void *context) {
    bool visited = true;
    for (const block *next = candidates->blocks[partition]; visited && next != NULL;
         next = next->older) {
        const size_t ahead = next->older != NULL ? KP_MIN(next->older->used, BYTES_AHEAD) : 0;
        for (size_t at = 0; at < ahead; at += KP_CACHE_LINE) {
            __builtin_prefetch(next->older->bytes + at);
        }
        visited = visit_all((kp_text){next->bytes, next->used}, partition, visit, context);
    }
    for (size_t index = 0; visited && index < candidates->segments.count; index++) {
        const uint64_t *offsets = candidates->segments.items[index].offsets + partition;
        const size_t size = offsets[1] - offsets[0];
        visited = kp_buffer_reserve(loaded, size) &&
                  kp_spill_read(candidates->budget, offsets[0], loaded->data, size) &&
                  visit_all((kp_text){loaded->data, size}, partition, visit, context);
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

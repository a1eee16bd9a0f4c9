/* Keys are collected as they come, and put in a table once their number is known:
 *
 *     one number, close together   a bit for each in their range
 *     one number, else             a number set of them, mixed by a bijection
 *     any other                    their bytes, and slots of | 16 bits: fingerprint | 48: address |
 */
#include "kernel/key_set.h"

#include "base/bits.h"
#include "base/wide.h"
#include "base/workers.h"
#include "kernel/number_set.h"
#include "kernel/text_hashes.h"

#include <stdatomic.h>

enum { AHEAD = 16, ADDRESS_BITS = 48, BYTES_OF_SLOTS = KP_SLOTS_FOR_A_MEMBER * sizeof(uint64_t) };

typedef struct __attribute__((packed)) member {
    uint32_t size;
    char key[];
} member;

/* The keys of one batch: numbers, or else the fingerprints of `members`. */
typedef struct chunk {
    uint64_t *numbers;
    size_t count;
    const char *members; /* one after the other */
} chunk;

typedef struct lane {
    alignas(KP_CACHE_LINE) KP_VECTOR(chunk) chunks;
    kp_arena arena;
    kp_buffer members;
    size_t count;
    int64_t least;
    int64_t most;
    bool has_null;
} lane;

struct kp_key_set {
    bool is_of_numbers;
    uint64_t seed;
    size_t threads;
    size_t bytes;
    atomic_size_t used;
    lane *lanes;
    atomic_size_t next_lane;

    bool has_null;
    uint64_t *bitmap; /* or NULL */
    uint64_t least;
    uint64_t span; /* the bits of the bitmap, after which one is clear */
    kp_number_set table;
    kp_arena arena;
};

kp_key_set *kp_key_set_new(const kp_key_shape *shape, size_t threads, size_t bytes) {
    kp_key_set *set = calloc(1, sizeof *set);
    lane *lanes = kp_workers_alloc(threads, sizeof *lanes);
    if (set == NULL || lanes == NULL) {
        free(set);
        free(lanes);
        return NULL;
    }
    *set = (kp_key_set){kp_is_numbers(shape, 1), shape->seed, threads, bytes, .lanes = lanes};
    for (lane *own = lanes; own < lanes + threads; own++) {
        own->least = INT64_MAX;
        own->most = INT64_MIN;
    }
    return set;
}

/* ---- Collecting ---- */

KP_WIDE static void widen_range(lane *own, const uint64_t *numbers, size_t count) {
    int64_t least = own->least;
    int64_t most = own->most;
    for (size_t index = 0; index < count; index++) {
        least = KP_MIN(least, (int64_t)numbers[index]);
        most = KP_MAX(most, (int64_t)numbers[index]);
    }
    own->least = least;
    own->most = most;
}

static size_t collect_numbers(lane *own, const kp_keys *keys, uint64_t *numbers) {
    const kp_column *part = keys->parts.items;
    size_t count = 0;
    if (keys->kept_count == keys->count && kp_next_null(part, 0, keys->count) >= keys->count) {
        memcpy(numbers, part->numbers, (count = keys->count) * sizeof *numbers);
    } else {
        KP_EACH_KEPT (row, keys) {
            own->has_null |= kp_column_is_null(part, row);
            numbers[count] = (uint64_t)part->numbers[row];
            count += !kp_column_is_null(part, row);
        }
    }
    widen_range(own, numbers, count);
    return count;
}

/* Leaves the members in the lane's buffer, which fails rather than outgrow the set's bytes. */
static size_t collect_members(lane *own, kp_keys *keys, uint64_t *fingerprints) {
    kp_keys_fingerprint(keys);
    own->members.size = 0;
    kp_twins twins = {0};
    size_t count = 0;
    KP_EACH_KEPT (row, keys) {
        if (kp_key_twin(keys, &twins, row) == row) {
            const kp_text key = kp_keys_encode(keys, row);
            const member head = {(uint32_t)key.size};
            if (key.data == NULL || key.size > UINT32_MAX) {
                own->members.failed = true;
                break;
            }
            kp_buffer_append(&own->members, &head, sizeof head);
            kp_buffer_append(&own->members, key.data, key.size);
            fingerprints[count++] = keys->fingerprints[row];
        }
    }
    return count;
}

bool kp_key_set_add(kp_key_set *set, size_t worker, kp_keys *keys) {
    lane *own = &set->lanes[worker];
    if (keys->kept_count == 0 || set->used > set->bytes) {
        return true;
    }
    chunk made = {.numbers = kp_arena_aligned(&own->arena, keys->kept_count * sizeof(uint64_t))};
    if (made.numbers == NULL) {
        return false;
    }
    own->members.most = set->bytes / set->threads + 1;
    made.count = (set->is_of_numbers ? collect_numbers(own, keys, made.numbers)
                                     : collect_members(own, keys, made.numbers));
    set->used += own->members.is_over ? set->bytes + 1
                                      : keys->kept_count * sizeof(uint64_t) + own->members.size;
    if (own->members.failed) {
        return own->members.is_over;
    }
    made.members = kp_arena_text(&own->arena, kp_buffer_text(&own->members));
    own->count += made.count;
    return made.members != NULL && KP_PUSH(own->chunks, made);
}

/* ---- The table ---- */

static inline uint64_t tag_of(uint64_t fingerprint) {
    return fingerprint << ADDRESS_BITS;
}

static inline const member *member_in(uint64_t slot) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the slot's other bits spare most visits */
    return (const member *)(uintptr_t)(slot & (((uint64_t)1 << ADDRESS_BITS) - 1));
}

static inline bool has_tag(uint64_t slot, uint64_t fingerprint) {
    return (slot ^ tag_of(fingerprint)) >> ADDRESS_BITS == 0;
}

static inline bool is_key(const member *held, kp_text key) {
    return held->size == key.size && memcmp(held->key, key.data, key.size) == 0;
}

static void enter_member(kp_number_set *table, uint64_t fingerprint, const member *entered) {
    for (size_t at = kp_number_set_home(table, fingerprint);; at = kp_number_set_after(table, at)) {
        uint64_t held = __atomic_load_n(&table->slots[at], __ATOMIC_RELAXED);
        if ((held == 0 && __atomic_compare_exchange_n(&table->slots[at], &held,
                                                      tag_of(fingerprint) | (uintptr_t)entered,
                                                      false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) ||
            (has_tag(held, fingerprint) &&
             is_key(member_in(held), (kp_text){entered->key, entered->size}))) {
            return;
        }
    }
}

static void enter_members(kp_number_set *table, const chunk *keys) {
    const char *at = keys->members;
    for (size_t index = 0; index < keys->count + AHEAD; index++) {
        if (index < keys->count) {
            __builtin_prefetch(&table->slots[kp_number_set_home(table, keys->numbers[index])], 1);
        }
        if (index >= AHEAD) {
            const member *next = (const member *)at;
            enter_member(table, keys->numbers[index - AHEAD], next);
            at = next->key + next->size;
        }
    }
}

/* Neighbours mostly share a word, which is then written once. */
static void enter_bits(const kp_key_set *set, const chunk *keys) {
    uint64_t word = 0;
    uint64_t bits = 0;
    for (size_t index = 0; index < keys->count; index++) {
        const uint64_t bit = keys->numbers[index] - set->least;
        if (bit / 64 != word) {
            __atomic_fetch_or(&set->bitmap[word], bits, __ATOMIC_RELAXED);
            word = bit / 64;
            bits = 0;
        }
        bits |= (uint64_t)1 << bit % 64;
    }
    __atomic_fetch_or(&set->bitmap[word], bits, __ATOMIC_RELAXED);
}

KP_WIDE static void mix_all(const uint64_t *numbers, size_t count, uint64_t seed, uint64_t *mixed) {
    for (size_t index = 0; index < count; index++) {
        mixed[index] = kp_mix(numbers[index] ^ seed);
    }
}

static kp_status enter_lanes(void *context, size_t worker, kp_error *error) {
    (void)worker, (void)error;
    kp_key_set *set = context;
    for (size_t index; (index = set->next_lane++) < set->threads;) {
        const lane *own = &set->lanes[index];
        for (size_t number = 0; number < own->chunks.count; number++) {
            const chunk *next = &own->chunks.items[number];
            if (set->bitmap != NULL) {
                enter_bits(set, next);
            } else if (set->is_of_numbers) {
                mix_all(next->numbers, next->count, set->seed, next->numbers);
                kp_number_set_add(&set->table, next->numbers, next->count);
            } else {
                enter_members(&set->table, next);
            }
        }
    }
    return KP_OK;
}

kp_status kp_key_set_seal(kp_key_set *set, bool *is_whole, kp_error *error) {
    lane all = {.least = INT64_MAX, .most = INT64_MIN};
    for (const lane *own = set->lanes; own < set->lanes + set->threads; own++) {
        all.count += own->count;
        all.least = KP_MIN(all.least, own->least);
        all.most = KP_MAX(all.most, own->most);
        set->has_null |= own->has_null;
    }
    const uint64_t range = (uint64_t)all.most - (uint64_t)all.least;
    const bool is_dense = set->is_of_numbers && range / 8 < all.count * BYTES_OF_SLOTS;
    *is_whole = set->used + (is_dense ? range / 8 : all.count * BYTES_OF_SLOTS) <= set->bytes;
    if (!*is_whole) {
        return KP_OK;
    }
    set->least = (uint64_t)all.least;
    set->span = range + 1;
    set->bitmap = is_dense ? KP_NEW(&set->arena, uint64_t, set->span / 64 + 1) : NULL;
    KP_TRY_ALLOC(is_dense ? set->bitmap != NULL
                          : kp_number_set_init(&set->table, all.count, &set->arena),
                 error);
    return kp_workers_run(all.count > KP_BATCH_ROWS ? set->threads : 1, enter_lanes, set, error);
}

/* ---- Asking ---- */

KP_WIDE static void find_bits(const kp_key_set *set, const int64_t *numbers, size_t count,
                              kp_mask *found) {
    const uint64_t *bitmap = set->bitmap;
    const uint64_t least = set->least;
    const uint64_t span = set->span;
    uint8_t flags[KP_BATCH_ROWS] = {0};
    for (size_t row = 0; row < count; row++) {
        const uint64_t bit = KP_MIN((uint64_t)numbers[row] - least, span);
        flags[row] = bitmap[bit / 64] >> bit % 64 & 1;
    }
    for (size_t word = 0; word * 64 < count; word++) {
        found->words[word] &= kp_bits_of_flags(flags + word * 64, 1);
    }
}

static void find_numbers(const kp_key_set *set, kp_keys *keys, kp_mask *found) {
    const kp_column *part = keys->parts.items;
    if (set->bitmap != NULL) {
        find_bits(set, part->numbers, keys->count, found);
    } else {
        mix_all((const uint64_t *)part->numbers, keys->count, set->seed, keys->fingerprints);
        kp_number_set_keep(&set->table, keys->fingerprints, found);
    }
    for (size_t word = 0; part->valid != NULL && word * 64 < keys->count; word++) {
        found->words[word] =
            (found->words[word] & part->valid[word]) | (set->has_null ? ~part->valid[word] : 0);
    }
}

/* The first slot from `at` on that is free or has the tag. */
static inline size_t next_tagged(const kp_number_set *table, size_t at, uint64_t fingerprint) {
    while (table->slots[at] != 0 && !has_tag(table->slots[at], fingerprint)) {
        at = kp_number_set_after(table, at);
    }
    return at;
}

/* A slot, and then its member, are each fetched some rows ahead of their use. */
static bool find_members(const kp_number_set *table, kp_keys *keys, kp_mask *found) {
    kp_keys_fingerprint(keys);
    const uint64_t *fingerprints = keys->fingerprints;
    uint16_t rows[KP_BATCH_ROWS];
    size_t places[KP_BATCH_ROWS];
    const size_t count = kp_mask_list(found, rows);
    for (size_t lead = 0; lead < count + 2 * (size_t)AHEAD; lead++) {
        if (lead < count) {
            places[lead] = kp_number_set_home(table, fingerprints[rows[lead]]);
            __builtin_prefetch(&table->slots[places[lead]]);
        }
        if (lead >= AHEAD && lead - AHEAD < count) {
            const size_t index = lead - AHEAD;
            places[index] = next_tagged(table, places[index], fingerprints[rows[index]]);
            const char *held = (const char *)member_in(table->slots[places[index]]);
            if (held != NULL) {
                __builtin_prefetch(held);
                __builtin_prefetch(held + 48);
            }
        }
        if (lead < 2 * (size_t)AHEAD) {
            continue;
        }
        const size_t row = rows[lead - 2 * (size_t)AHEAD];
        size_t at = places[lead - 2 * (size_t)AHEAD];
        const kp_text key = kp_keys_encode(keys, row);
        if (key.data == NULL) {
            return false;
        }
        while (table->slots[at] != 0 && !is_key(member_in(table->slots[at]), key)) {
            at = next_tagged(table, kp_number_set_after(table, at), fingerprints[row]);
        }
        if (table->slots[at] == 0) {
            kp_mask_remove(found, row);
        }
    }
    return true;
}

bool kp_key_set_drop_members(const kp_key_set *set, kp_keys *keys) {
    kp_mask found = keys->kept;
    if (set->is_of_numbers) {
        find_numbers(set, keys, &found);
    } else if (!find_members(&set->table, keys, &found)) {
        return false;
    }
    for (size_t word = 0; word < KP_COUNT(found.words); word++) {
        keys->kept.words[word] &= ~found.words[word];
    }
    keys->kept_count = kp_mask_count(&keys->kept);
    return true;
}

void kp_key_set_free(kp_key_set *set) {
    if (set == NULL) {
        return;
    }
    for (lane *own = set->lanes; own < set->lanes + set->threads; own++) {
        free(own->chunks.items);
        kp_arena_free(&own->arena);
        kp_buffer_free(&own->members);
    }
    kp_arena_free(&set->arena);
    free(set->lanes);
    free(set);
}

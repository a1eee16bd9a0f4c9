/* Take, from any threads; finish, on one; and if a key repeats, keep_repeats for a second read.
 *
 * Invariants: the window never moves once it is placed, and different keys have different places. A
 * key with a NULL is never inside. After the finish, `repeated` has exactly the places that were
 * marked twice, in one lane or in two.
 *
 * Threading: the first take places the window under a lock. A worker marks only its own lane's
 * bitmap, and sets bits of the shared `repeated` atomically. */
#include "kernel/dense.h"

#include "base/bits.h"
#include "base/wide.h"
#include "base/workers.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    PAGE_BITS = 15,
    PAGE_WORDS = (1 << PAGE_BITS) / 64,
    WINDOW_A_ROW = 32, /* in bits, of which at least half are had */
    LARGEST_WINDOW_BITS = 36,
};

static const uint64_t OUTSIDE = UINT64_MAX;

/* A key's place is its parts' distances from their bases, side by side. */
typedef struct axis {
    uint64_t base;
    unsigned bits;
} axis;

typedef struct lane {
    alignas(KP_CACHE_LINE) uint64_t *marks; /* only the pages that are marked take memory */
    bool *is_marked;                        /* for each page */
} lane;

struct kp_dense {
    uint64_t expected_rows;
    size_t threads;
    unsigned window_bits;
    pthread_mutex_t placing;
    atomic_bool is_placed;
    axis axes[KP_FEW_NUMBERS];
    uint64_t *repeated; /* NULL when the keys are not dense */
    atomic_bool has_repeats;
    lane lanes[];
};

kp_dense *kp_dense_new(uint64_t expected_rows, size_t threads, size_t most_bytes) {
    kp_dense *dense = kp_workers_alloc(1, sizeof *dense + threads * sizeof(lane));
    if (dense != NULL) {
        const uint64_t window = KP_MIN(expected_rows * WINDOW_A_ROW, most_bytes * 8);
        dense->expected_rows = expected_rows;
        dense->threads = threads;
        dense->window_bits = KP_MIN(kp_bit_width(window / 2), (unsigned)LARGEST_WINDOW_BITS);
        dense->placing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
    return dense;
}

typedef struct extent {
    int64_t least;
    uint64_t span;
    bool ascends;
} extent;

static extent extent_of(const kp_column *part, size_t count) {
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    bool ascends = true;
    for (size_t row = 0; row < count; row++) {
        if (!kp_column_is_null(part, row)) {
            ascends &= part->numbers[row] >= most;
            least = KP_MIN(least, part->numbers[row]);
            most = KP_MAX(most, part->numbers[row]);
        }
    }
    return (extent){least, least <= most ? (uint64_t)most - (uint64_t)least : UINT64_MAX, ascends};
}

/* The widest part gets all the bits that the others leave. */
static bool place_window(kp_dense *dense, const kp_keys *keys) {
    const size_t part_count = keys->shape->part_count;
    extent widest = {0};
    size_t widest_part = 0;
    unsigned bits = 0;
    for (size_t part = 0; part < part_count; part++) {
        const extent next = extent_of(&keys->parts.items[part], keys->count);
        dense->axes[part] = (axis){(uint64_t)next.least, kp_bit_width(next.span)};
        bits += dense->axes[part].bits;
        if (next.span >= widest.span) {
            widest = next;
            widest_part = part;
        }
    }
    if (dense->window_bits < PAGE_BITS || bits >= dense->window_bits ||
        (uint64_t)1 << bits < keys->count) {
        return false;
    }
    axis *growing = &dense->axes[widest_part];
    const unsigned other_bits = bits - growing->bits;
    /* Threads share out sorted keys, and each sees the whole range of others. */
    const double spread = (double)((widest.span + 1) << other_bits) *
                          (widest.ascends ? (double)dense->expected_rows / (double)keys->count
                                          : (double)dense->threads);
    growing->bits = dense->window_bits - other_bits;
    const int64_t below = (int64_t)1 << growing->bits >> 2;
    growing->base = widest.least >= 0 && widest.least < below ? 0 : growing->base - (uint64_t)below;
    return spread <= (double)dense->expected_rows * WINDOW_A_ROW / 2;
}

KP_WIDE static void find_places(const kp_dense *dense, const kp_keys *keys,
                                uint64_t *restrict places) {
    const size_t count = keys->count;
    memset(places, 0, count * sizeof *places);
    for (size_t part = 0; part < keys->shape->part_count; part++) {
        const int64_t *numbers = keys->parts.items[part].numbers;
        const axis own = dense->axes[part];
        for (size_t row = 0; row < count; row++) {
            const uint64_t distance = (uint64_t)numbers[row] - own.base;
            const bool is_outside = (distance >> own.bits != 0) | (places[row] == OUTSIDE);
            places[row] = is_outside ? OUTSIDE : places[row] << own.bits | distance;
        }
    }
}

/* Of 64 rows, those that are kept and have no NULL. */
static uint64_t whole_keys(const kp_keys *keys, size_t word) {
    uint64_t rows = keys->kept.words[word];
    for (size_t part = 0; part < keys->shape->part_count; part++) {
        const uint64_t *valid = keys->parts.items[part].valid;
        rows &= valid != NULL ? valid[word] : UINT64_MAX;
    }
    return rows;
}

static void note_repeats(kp_dense *dense, size_t word, uint64_t bits) {
    if ((__atomic_load_n(&dense->repeated[word], __ATOMIC_RELAXED) & bits) != bits) {
        __atomic_fetch_or(&dense->repeated[word], bits, __ATOMIC_RELAXED);
        atomic_store_explicit(&dense->has_repeats, true, memory_order_relaxed);
    }
}

KP_WIDE static void mark(kp_dense *dense, lane *own, kp_keys *keys, const uint64_t *places) {
    uint64_t *restrict marks = own->marks;
    bool *restrict is_marked = own->is_marked;
    for (size_t word = 0; word * 64 < keys->count; word++) {
        uint64_t taken = whole_keys(keys, word);
        for (size_t row = word * 64; row < KP_MIN(word * 64 + 64, keys->count); row++) {
            if (places[row] == OUTSIDE) {
                taken &= ~((uint64_t)1 << row % 64);
                continue;
            }
            const size_t page = places[row] >> PAGE_BITS;
            if (__builtin_expect(!is_marked[page], 0)) {
                /* A fresh page that is read first is mapped twice. */
                marks[page * PAGE_WORDS] = marks[page * PAGE_WORDS + PAGE_WORDS - 1] = 0;
                is_marked[page] = true;
            }
            __builtin_prefetch(&marks[places[row] / 64], 1);
        }
        for (uint64_t rest = taken; rest != 0; rest &= rest - 1) {
            const uint64_t place = places[word * 64 + (size_t)__builtin_ctzll(rest)];
            const uint64_t bit = (uint64_t)1 << (place % 64);
            if (__builtin_expect((marks[place / 64] & bit) != 0, 0)) {
                note_repeats(dense, place / 64, bit);
            }
            marks[place / 64] |= bit;
        }
        keys->kept.words[word] &= ~taken;
    }
    keys->kept_count = kp_mask_count(&keys->kept);
}

static size_t page_count(const kp_dense *dense) {
    return (size_t)1 << (dense->window_bits - PAGE_BITS);
}

bool kp_dense_take(kp_dense *dense, size_t worker, kp_keys *keys) {
    if (!dense->is_placed) {
        (void)pthread_mutex_lock(&dense->placing);
        if (!dense->is_placed && place_window(dense, keys)) {
            dense->repeated = calloc(page_count(dense), PAGE_WORDS * sizeof(uint64_t));
        }
        dense->is_placed = true;
        (void)pthread_mutex_unlock(&dense->placing);
    }
    if (dense->repeated == NULL) {
        return true;
    }
    lane *own = &dense->lanes[worker];
    if (own->marks == NULL) {
        own->marks = calloc(page_count(dense), PAGE_WORDS * sizeof(uint64_t));
        own->is_marked = calloc(page_count(dense), sizeof(bool));
    }
    if (own->marks == NULL || own->is_marked == NULL) {
        return false;
    }
    uint64_t places[KP_BATCH_ROWS];
    find_places(dense, keys, places);
    mark(dense, own, keys, places);
    return true;
}

bool kp_dense_is_used(const kp_dense *dense) {
    return dense != NULL && dense->repeated != NULL;
}

static void merge_page(kp_dense *dense, size_t page) {
    uint64_t *merged = NULL;
    for (const lane *next = dense->lanes; next < dense->lanes + dense->threads; next++) {
        uint64_t *marks =
            next->marks != NULL && next->is_marked[page] ? next->marks + page * PAGE_WORDS : NULL;
        for (size_t word = 0; merged != NULL && marks != NULL && word < PAGE_WORDS; word++) {
            if ((merged[word] & marks[word]) != 0) {
                note_repeats(dense, page * PAGE_WORDS + word, merged[word] & marks[word]);
            }
            merged[word] |= marks[word];
        }
        merged = merged != NULL ? merged : marks;
    }
}

static void free_lanes(kp_dense *dense) {
    for (size_t worker = 0; worker < dense->threads; worker++) {
        free(dense->lanes[worker].marks);
        free(dense->lanes[worker].is_marked);
        dense->lanes[worker] = (lane){0};
    }
}

bool kp_dense_finish(kp_dense *dense) {
    for (size_t page = 0; dense->repeated != NULL && page < page_count(dense); page++) {
        merge_page(dense, page);
    }
    free_lanes(dense);
    return dense->has_repeats;
}

void kp_dense_keep_repeats(const kp_dense *dense, kp_keys *keys) {
    uint64_t places[KP_BATCH_ROWS];
    find_places(dense, keys, places);
    for (size_t word = 0; word * 64 < keys->count; word++) {
        uint64_t kept = 0;
        for (uint64_t rest = whole_keys(keys, word); rest != 0; rest &= rest - 1) {
            const uint64_t place = places[word * 64 + (size_t)__builtin_ctzll(rest)];
            if (place != OUTSIDE && (dense->repeated[place / 64] >> (place % 64) & 1) != 0) {
                kept |= rest & -rest;
            }
        }
        keys->kept.words[word] = kept;
    }
    keys->kept_count = kp_mask_count(&keys->kept);
}

void kp_dense_free(kp_dense *dense) {
    if (dense != NULL) {
        free_lanes(dense);
        free(dense->repeated);
        free(dense);
    }
}

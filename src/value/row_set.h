/* A set of a container's rows, one bit a row. A zeroed set can only be freed. */
#ifndef KP_VALUE_ROW_SET_H
#define KP_VALUE_ROW_SET_H

#include "base/error.h"
#include "value/batch.h"

typedef struct kp_row_set {
    uint64_t *words;
    size_t *first_word; /* of each file, and one past the last */
    size_t file_count;
    bool
        *is_used; /* for each file: false while it has had no member, and its pages are untouched */
} kp_row_set;

/* An empty set over files with these numbers of rows. False when out of memory. */
KP_MUST_CHECK bool kp_row_set_init(kp_row_set *set, const uint64_t *file_rows, size_t file_count);

static inline void kp_row_set_use(kp_row_set *set, size_t file) {
    if (!__atomic_load_n(&set->is_used[file], __ATOMIC_RELAXED)) {
        __atomic_store_n(&set->is_used[file], true, __ATOMIC_RELAXED);
    }
}

/* Any thread may add at any time, but not while another reads. The row must exist. */
static inline void kp_row_set_add(kp_row_set *set, kp_row_id row) {
    uint64_t *word = &set->words[set->first_word[kp_row_file(row)] + kp_row_in_file(row) / 64];
    kp_row_set_use(set, kp_row_file(row));
    __atomic_fetch_or(word, (uint64_t)1 << (row % 64), __ATOMIC_RELAXED);
}

/* The row must exist. */
static inline bool kp_row_set_has(const kp_row_set *set, kp_row_id row) {
    const size_t word = set->first_word[kp_row_file(row)] + kp_row_in_file(row) / 64;
    return (set->words[word] >> (row % 64) & 1) != 0;
}

/* These add or remove the row `first` + i for each bit i. Any thread may, as above. */
void kp_row_set_add_bits(kp_row_set *set, kp_row_id first, uint64_t bits);
void kp_row_set_remove(kp_row_set *set, kp_row_id first, uint64_t bits);

/* Adds every row of the files that it was made for. */
void kp_row_set_fill(kp_row_set *set, const uint64_t *file_rows);

/* Makes `mask` the rows of a batch that are members. */
void kp_row_set_mask(const kp_row_set *set, const kp_batch *batch, kp_mask *mask);

/* The first member that is at least `from` and below `end`, or KP_NO_ROW. Any ids will do. */
kp_row_id kp_row_set_next(const kp_row_set *set, kp_row_id from, kp_row_id end);

uint64_t kp_row_set_count(const kp_row_set *set);

/* Adds the members of a set over the same files. */
void kp_row_set_unite(kp_row_set *set, const kp_row_set *other);

void kp_row_set_free(kp_row_set *set);

#endif

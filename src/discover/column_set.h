/* Sets of a sample's columns, one bit each, in as many words as it has columns for. */
#ifndef KP_DISCOVER_COLUMN_SET_H
#define KP_DISCOVER_COLUMN_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KP_NO_COLUMN SIZE_MAX

static inline size_t kp_set_words(size_t column_count) {
    return (column_count + 63) / 64;
}

static inline bool kp_set_has(const uint64_t *set, size_t column) {
    return (set[column / 64] >> (column % 64) & 1) != 0;
}

static inline void kp_set_add(uint64_t *set, size_t column) {
    set[column / 64] |= (uint64_t)1 << (column % 64);
}

static inline void kp_set_remove(uint64_t *set, size_t column) {
    set[column / 64] &= ~((uint64_t)1 << (column % 64));
}

static inline size_t kp_set_shared(const uint64_t *a, const uint64_t *b, size_t words) {
    size_t count = 0;
    for (size_t word = 0; word < words; word++) {
        count += (size_t)__builtin_popcountll(a[word] & b[word]);
    }
    return count;
}

/* False when nothing is left. */
static inline bool kp_set_intersect(uint64_t *set, const uint64_t *other, size_t words) {
    uint64_t any = 0;
    for (size_t word = 0; word < words; word++) {
        any |= set[word] &= other[word];
    }
    return any != 0;
}

/* Removes the first member and returns it, or KP_NO_COLUMN. */
static inline size_t kp_set_take(uint64_t *set, size_t words) {
    for (size_t word = 0; word < words; word++) {
        if (set[word] != 0) {
            const size_t column = word * 64 + (size_t)__builtin_ctzll(set[word]);
            kp_set_remove(set, column);
            return column;
        }
    }
    return KP_NO_COLUMN;
}

#endif

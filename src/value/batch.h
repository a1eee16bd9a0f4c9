/* Rows on their way from a source to the kernel, column by column. */
#ifndef KP_VALUE_BATCH_H
#define KP_VALUE_BATCH_H

#include "base/text.h"

#include <stdint.h>

enum { KP_BATCH_ROWS = 2048 };

/* A row's file in the high bits and its place among that file's data rows in the low ones, both
 * from 0. Ids order rows as the container does. */
typedef uint64_t kp_row_id;

enum { KP_ROW_BITS = 40, KP_MAX_FILES = (1 << 23) - 1 };
#define KP_NO_ROW UINT64_MAX

static inline kp_row_id kp_row_id_of(size_t file, uint64_t row) {
    return (uint64_t)file << KP_ROW_BITS | row;
}

static inline size_t kp_row_file(kp_row_id id) {
    return id >> KP_ROW_BITS;
}

static inline uint64_t kp_row_in_file(kp_row_id id) {
    return id & (((uint64_t)1 << KP_ROW_BITS) - 1);
}

/* Whatever their type, two values of a column are equal exactly when their bits are. */
typedef enum kp_kind {
    KP_KIND_FIXED, /* `numbers`: any type of up to 64 bits */
    KP_KIND_TEXT,  /* `texts`: valid UTF-8, or a nested value as value/nested.h encodes it */
    KP_KIND_BYTES, /* `texts`: anything else */
} kp_kind;

/* What a column holds for a NULL row is undefined. A column that came from a dictionary has its
 * values in full as well, so a reader may ignore the codes. */
typedef struct kp_column {
    const int64_t *numbers;
    const kp_text *texts;
    const struct kp_value *values; /* see value/value.h */
    const uint64_t *valid; /* bit i is clear when row i is NULL; may be NULL when no row is */
    const uint32_t *codes; /* each row's entry in `dictionary`; NULL when there is none */
    const struct kp_column_dictionary *dictionary;
    bool is_ascii; /* its reader has seen that all its texts are; false if it has not looked */
} kp_column;

/* It may list a value twice, so only equal codes prove anything. */
typedef struct kp_column_dictionary {
    kp_column entries; /* none is NULL */
    size_t count;
    size_t longest; /* of its texts, in bytes */
} kp_column_dictionary;

static inline bool kp_column_is_null(const kp_column *column, size_t row) {
    return column->valid != NULL && (column->valid[row / 64] >> (row % 64) & 1) == 0;
}

/* The first NULL row from `row` on; `count` or more when there is none. */
static inline size_t kp_next_null(const kp_column *column, size_t row, size_t count) {
    for (; column->valid != NULL && row < count; row += 64 - row % 64) {
        const uint64_t nulls = ~column->valid[row / 64] >> (row % 64);
        if (nulls != 0) {
            return row + (size_t)__builtin_ctzll(nulls);
        }
    }
    return count;
}

/* From 1 to KP_BATCH_ROWS rows. A view: valid until the next batch. */
typedef struct kp_batch {
    size_t count;
    kp_row_id first_row;
    const kp_row_id *rows; /* NULL when the rows follow `first_row` without a gap */
    const uint64_t *lines; /* where each row starts, from 1: only for chosen rows of text files */
    const kp_column *columns;
    double share; /* about how much of the whole read this is, from 0 to 1 */
} kp_batch;

static inline kp_row_id kp_batch_row(const kp_batch *batch, size_t index) {
    return batch->rows != NULL ? batch->rows[index] : batch->first_row + index;
}

/* Some of a batch's rows. The bits past the batch's count are clear. */
typedef struct kp_mask {
    uint64_t words[KP_BATCH_ROWS / 64];
} kp_mask;

static inline void kp_mask_fill(kp_mask *mask, size_t count) {
    memset(mask, 0, sizeof *mask);
    memset(mask, 0xff, count / 64 * sizeof(uint64_t));
    if (count % 64 != 0) {
        mask->words[count / 64] = ((uint64_t)1 << (count % 64)) - 1;
    }
}

static inline bool kp_mask_has(const kp_mask *mask, size_t row) {
    return (mask->words[row / 64] >> (row % 64) & 1) != 0;
}

static inline void kp_mask_remove(kp_mask *mask, size_t row) {
    mask->words[row / 64] &= ~((uint64_t)1 << (row % 64));
}

static inline void kp_mask_intersect(kp_mask *mask, const kp_mask *other) {
    for (size_t word = 0; word < KP_BATCH_ROWS / 64; word++) {
        mask->words[word] &= other->words[word];
    }
}

/* Lists the rows in order, and gives their number. */
static inline size_t kp_mask_list(const kp_mask *mask, uint16_t rows[KP_BATCH_ROWS]) {
    size_t count = 0;
    for (size_t word = 0; word < KP_BATCH_ROWS / 64; word++) {
        for (uint64_t rest = mask->words[word]; rest != 0; rest &= rest - 1) {
            rows[count++] = (uint16_t)(word * 64 + (size_t)__builtin_ctzll(rest));
        }
    }
    return count;
}

static inline size_t kp_mask_count(const kp_mask *mask) {
    size_t count = 0;
    for (size_t word = 0; word < KP_BATCH_ROWS / 64; word++) {
        /* Most words are one or the other, and for plain x86-64 this is a call. */
        const uint64_t bits = mask->words[word];
        count += bits == 0 ? 0 : bits == UINT64_MAX ? 64 : (size_t)__builtin_popcountll(bits);
    }
    return count;
}

/* One value for 0.0 and -0.0, and one for every NaN. */
static inline int64_t kp_fixed_from_double(double value) {
    int64_t bits = INT64_C(0x7ff8) << 48;
    if (value == value) {
        const double unsigned_zero = value + 0.0;
        memcpy(&bits, &unsigned_zero, sizeof bits);
    }
    return bits;
}

#endif

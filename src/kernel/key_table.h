/* A hash table of real keys, each with its count and its first rows. This is what turns a repeated
 * fingerprint into a duplicate: keys are equal only if their bytes are. One thread at a time. */
#ifndef KP_KERNEL_KEY_TABLE_H
#define KP_KERNEL_KEY_TABLE_H

#include "kernel/findings.h"

/* With a `row_limit` up to this, a key takes no more memory than kp_key_table_size allows for. */
enum { KP_FEW_FIRST_ROWS = 128 };

enum { KP_SLOTS_A_LINE = 4 };

typedef struct kp_key_entry {
    uint64_t count;
    kp_row_id first_row;
    uint32_t size;
    char key[];
} kp_key_entry;

static inline kp_text kp_entry_key(const kp_key_entry *entry) {
    return (kp_text){entry->key, entry->size};
}

typedef struct kp_key_slot {
    uint64_t fingerprint;
    kp_key_entry *entry; /* NULL in a free slot */
} kp_key_slot;

/* Set the members above the gap in a zeroed one. */
typedef struct kp_key_table {
    unsigned shared_bits; /* the high bits that all its fingerprints have in common */
    size_t row_limit;     /* how many of a key's first rows are wanted */

    kp_key_slot *slots; /* in the order of their fingerprints, but for those that were pushed on */
    size_t slot_count;
    size_t count;
    size_t member_bytes;
    kp_arena arena;
    kp_arena slot_arena;
} kp_key_table;

/* Where the search for a fingerprint starts, in a table that has slots: at a cache line. */
static inline size_t kp_key_home(const kp_key_table *table, uint64_t fingerprint) {
    return fingerprint << table->shared_bits >> (__builtin_clzll(table->slot_count) + 1) &
           ~(size_t)(KP_SLOTS_A_LINE - 1);
}

/* Likewise. Some entry with this fingerprint, or NULL. Few of its branches are hard to predict. */
static inline kp_key_entry *kp_key_table_guess(const kp_key_table *table, uint64_t fingerprint) {
    for (size_t at = kp_key_home(table, fingerprint);; at += KP_SLOTS_A_LINE) {
        const kp_key_slot *line = &table->slots[at & (table->slot_count - 1)];
        size_t found = KP_SLOTS_A_LINE;
        for (size_t index = KP_SLOTS_A_LINE; index-- > 0;) {
            const size_t ends =
                (size_t)(line[index].fingerprint == fingerprint) | (line[index].entry == NULL);
            found ^= (found ^ index) & -ends;
        }
        if (found < KP_SLOTS_A_LINE) {
            return line[found].entry;
        }
    }
}

/* Its rows lie just before it. Accepts NULL, with no branch. */
static inline void kp_key_entry_prefetch(const kp_key_table *table, const kp_key_entry *entry) {
    const uintptr_t start = (uintptr_t)(entry != NULL ? (const void *)entry : table);
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)(start - (table->row_limit > 1 ? 16 : 0)));
    __builtin_prefetch((const void *)(start + 55));
    /* NOLINTEND(performance-no-int-to-ptr) */
}

/* NULL when it lacks the key. */
kp_key_entry *kp_key_table_find(const kp_key_table *table, uint64_t fingerprint, kp_text key);

/* Copies a key that it lacks. NULL when out of memory. */
kp_key_entry *kp_key_table_insert(kp_key_table *table, uint64_t fingerprint, kp_text key);

/* Counts `row`, and with it `count` - 1 others, if the key's first `row_limit` are no later than
 * it. False when out of memory. */
KP_MUST_CHECK bool kp_key_table_count(kp_key_table *table, kp_key_entry *entry, kp_row_id row,
                                      uint64_t count);

/* The bytes that it may come to take without a new key, or with one. */
size_t kp_key_table_size(const kp_key_table *table);

/* Gives `groups` the keys that have several rows, and empties the table. False when out of memory.
 */
KP_MUST_CHECK bool kp_key_table_report(kp_key_table *table, bool orders_by_key,
                                       kp_found_groups *groups);

void kp_key_table_free(kp_key_table *table);

#endif

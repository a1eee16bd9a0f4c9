/* A hash table of real keys, each with its count and its first rows. This is what turns a repeated
 * fingerprint into a duplicate: keys are equal only if their bytes are. One thread at a time. */
#ifndef KP_KERNEL_KEY_TABLE_H
#define KP_KERNEL_KEY_TABLE_H

#include "kernel/candidates.h"
#include "kernel/findings.h"

/* With a `row_limit` up to this, a key keeps no more rows than that, in whatever order they come.
 */
enum { KP_FEW_FIRST_ROWS = 128 };

typedef struct kp_key_entry {
    uint64_t count;
    kp_row_id first_row;
    size_t size;
    char key[];
} kp_key_entry;

static inline kp_text kp_key_entry_key(const kp_key_entry *entry) {
    return (kp_text){entry->key, entry->size};
}

typedef struct kp_key_slot {
    uint64_t fingerprint;
    kp_key_entry *entry; /* NULL in a free slot */
} kp_key_slot;

/* Set `row_limit` in a zeroed one. */
typedef struct kp_key_table {
    size_t row_limit; /* how many of a key's first rows are wanted */
    kp_key_slot *slots;
    size_t slot_count;
    size_t count;
    kp_arena arena;
} kp_key_table;

/* By bits that choose neither a partition nor a pass of grouping.c. */
static inline size_t kp_key_home(const kp_key_table *table, uint64_t fingerprint) {
    return fingerprint >> 24 & (table->slot_count - 1);
}

static inline void kp_key_table_prefetch(const kp_key_table *table, uint64_t fingerprint) {
    if (table->slots != NULL) {
        __builtin_prefetch(&table->slots[kp_key_home(table, fingerprint)]);
    }
}

/* Finds the key, or adds a copy of it. NULL when out of memory, or when the key has no `data`. */
kp_key_entry *kp_key_table_enter(kp_key_table *table, uint64_t fingerprint, kp_text key);

/* NULL when it lacks the key. */
kp_key_entry *kp_key_table_find(const kp_key_table *table, uint64_t fingerprint, kp_text key);

/* Counts `row`, and with it `count` - 1 others, if the key's first `row_limit` are no later than
 * it. False when out of memory. */
KP_MUST_CHECK bool kp_key_table_count(kp_key_table *table, kp_key_entry *entry, kp_row_id row,
                                      uint64_t count);

/* Enters and counts each. False when out of memory. */
KP_MUST_CHECK bool kp_key_table_add(kp_key_table *table, const kp_candidate *candidates,
                                    size_t count);

static inline size_t kp_key_table_size(const kp_key_table *table) {
    return kp_arena_size(&table->arena) + table->slot_count * sizeof(kp_key_slot);
}

typedef bool (*kp_key_rows_fn)(void *context, uint64_t fingerprint, kp_text key, kp_row_id row,
                               uint64_t count);

/* Visits rows, with counts as above, that would make the same table. False once a visit is. */
KP_MUST_CHECK bool kp_key_table_each(const kp_key_table *table, kp_key_rows_fn visit,
                                     void *context);

/* Adds the key's first rows to the list, and settles it. False when out of memory. */
KP_MUST_CHECK bool kp_key_table_first_rows(const kp_key_table *table, kp_key_entry *entry,
                                           kp_first_rows *first);

void kp_key_table_clear(kp_key_table *table);

/* Gives `groups` the keys that have several rows, and empties the table. False when out of memory.
 */
KP_MUST_CHECK bool kp_key_table_report(kp_key_table *table, bool orders_by_key,
                                       kp_found_groups *groups);

void kp_key_table_free(kp_key_table *table);

#endif

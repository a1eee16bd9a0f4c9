/* Linear probing, in a table that is at most three quarters full.
 *
 * Invariant: of the rows counted for a key, the lowest `row_limit` are its `first_row` and among
 * its members, in whatever order they came. */
#include "kernel/key_table.h"

#include "base/workers.h"

enum { FIRST_SLOTS = 64, ENTRIES_PREFETCHED = 16 };

typedef struct member {
    kp_row_id row;
    struct member *next;
} member;

/* A key's rows beside the first. It lies before the entry, if any are wanted. */
typedef struct members {
    member *list;
    kp_row_id highest; /* of those and the first */
} members;

static inline size_t members_size(const kp_key_table *table) {
    return table->row_limit > 1 ? sizeof(members) : 0;
}

static inline members *members_of(kp_key_entry *entry) {
    return (members *)entry - 1;
}

static inline void *take_words(kp_arena *arena, size_t size) {
    return kp_arena_bytes(arena, size + -size % sizeof(uint64_t));
}

/* The next slot from `at` that has the fingerprint, or is free. */
static inline kp_key_slot *probe(const kp_key_table *table, size_t at, uint64_t fingerprint) {
    for (;; at++) {
        kp_key_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (slot->fingerprint == fingerprint || slot->entry == NULL) {
            return slot;
        }
    }
}

kp_key_entry *kp_key_table_find(const kp_key_table *table, uint64_t fingerprint, kp_text key) {
    if (table->count == 0) {
        return NULL;
    }
    const kp_key_slot *slot = probe(table, kp_key_home(table, fingerprint), fingerprint);
    while (slot->entry != NULL && !kp_text_equal(kp_entry_key(slot->entry), key)) {
        slot = probe(table, (size_t)(slot - table->slots) + 1, fingerprint);
    }
    return slot->entry;
}

static void place(kp_key_table *table, kp_key_slot slot) {
    size_t at = kp_key_home(table, slot.fingerprint);
    while (table->slots[at].entry != NULL) {
        at = (at + 1) & (table->slot_count - 1);
    }
    table->slots[at] = slot;
}

static bool is_full(const kp_key_table *table) {
    return table->count >= table->slot_count / 4 * 3;
}

static bool grow(kp_key_table *table) {
    kp_key_table grown = {table->shared_bits,
                          .slot_count = KP_MAX(table->slot_count * 2, FIRST_SLOTS)};
    grown.slots = kp_workers_alloc_in(&grown.slot_arena, grown.slot_count, sizeof *grown.slots);
    if (grown.slots == NULL) {
        return false;
    }
    for (size_t at = 0; at < table->slot_count; at++) {
        if (table->slots[at].entry != NULL) {
            place(&grown, table->slots[at]);
        }
    }
    kp_arena_free(&table->slot_arena);
    table->slot_arena = grown.slot_arena;
    table->slots = grown.slots;
    table->slot_count = grown.slot_count;
    return true;
}

kp_key_entry *kp_key_table_insert(kp_key_table *table, uint64_t fingerprint, kp_text key) {
    if (key.size > UINT32_MAX || (is_full(table) && !grow(table))) {
        return NULL;
    }
    const size_t before = members_size(table);
    char *bytes = take_words(&table->arena, before + offsetof(kp_key_entry, key) +
                                                KP_MAX(key.size, sizeof(uint32_t)));
    if (bytes == NULL) {
        return NULL;
    }
    kp_key_entry *entry = (kp_key_entry *)(bytes + before);
    *entry = (kp_key_entry){.size = (uint32_t)key.size};
    memcpy(entry->key, key.data, key.size);
    if (before > 0) {
        *members_of(entry) = (members){0};
    }
    place(table, (kp_key_slot){fingerprint, entry});
    table->count++;
    return entry;
}

/* Puts a lower row in the place of the highest, if there are enough without it. */
static bool replace_highest(members *own, kp_row_id row, size_t enough) {
    member *highest = NULL;
    kp_row_id next_highest = row;
    size_t count = 0;
    for (member *next = own->list; next != NULL; next = next->next, count++) {
        highest = next->row == own->highest ? next : highest;
        next_highest = next->row != own->highest ? KP_MAX(next_highest, next->row) : next_highest;
    }
    if (count < enough || highest == NULL) {
        return false;
    }
    highest->row = row;
    own->highest = next_highest;
    return true;
}

bool kp_key_table_count(kp_key_table *table, kp_key_entry *entry, kp_row_id row, uint64_t count) {
    const uint64_t before = entry->count;
    const kp_row_id later = KP_MAX(entry->first_row, row);
    entry->count += count;
    entry->first_row = before > 0 ? KP_MIN(entry->first_row, row) : row;
    if (table->row_limit <= 1) {
        return true;
    }
    members *own = members_of(entry);
    if (before >= table->row_limit &&
        (later > own->highest || (table->row_limit <= KP_FEW_FIRST_ROWS &&
                                  replace_highest(own, later, table->row_limit - 1)))) {
        return true;
    }
    own->highest = KP_MAX(own->highest, later);
    if (before == 0) {
        return true;
    }
    member *added = take_words(&table->arena, sizeof *added);
    if (added != NULL) {
        *added = (member){later, own->list};
        own->list = added;
        table->member_bytes += sizeof *added;
    }
    return added != NULL;
}

size_t kp_key_table_size(const kp_key_table *table) {
    const size_t most_members = KP_MIN(KP_MAX(table->row_limit, 1), KP_FEW_FIRST_ROWS) - 1;
    return kp_arena_size(&table->arena) - table->member_bytes +
           table->count * most_members * sizeof(member) +
           table->slot_count * sizeof(kp_key_slot) * (is_full(table) ? 3 : 1);
}

static bool keep_group(const kp_key_table *table, kp_key_entry *entry, kp_found_group found,
                       kp_first_rows *first, kp_found_groups *groups) {
    kp_first_rows_clear(first);
    bool added = kp_first_rows_add(first, entry->first_row);
    for (const member *next = table->row_limit > 1 ? members_of(entry)->list : NULL;
         added && next != NULL; next = next->next) {
        added = kp_first_rows_add(first, next->row);
    }
    kp_first_rows_settle(first);
    found.rows = first->rows.items;
    found.row_count = first->rows.count;
    return added && kp_found_groups_keep(groups, found);
}

bool kp_key_table_report(kp_key_table *table, bool orders_by_key, kp_found_groups *groups) {
    /* The used slots go to the front, so that their entries can be fetched ahead. */
    kp_key_slot *slots = table->slots;
    for (size_t at = 0, used = 0; used < table->count; at++) {
        slots[used] = slots[at];
        used += slots[at].entry != NULL;
    }
    kp_first_rows first = {.limit = table->row_limit};
    bool reported = true;
    for (size_t index = 0; reported && index < table->count; index++) {
        __builtin_prefetch(slots[KP_MIN(index + ENTRIES_PREFETCHED, table->count - 1)].entry);
        kp_key_entry *entry = slots[index].entry;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the slot is a used one */
        const kp_found_group found = {entry->count, entry->first_row, slots[index].fingerprint,
                                      .key = orders_by_key ? kp_entry_key(entry) : (kp_text){0}};
        reported = entry->count < 2 || !kp_found_groups_count(groups, &found) ||
                   keep_group(table, entry, found, &first, groups);
    }
    free(first.rows.items);
    kp_arena_reset(&table->arena);
    kp_arena_free(&table->slot_arena);
    *table = (kp_key_table){table->shared_bits, table->row_limit, .arena = table->arena};
    return reported;
}

void kp_key_table_free(kp_key_table *table) {
    kp_arena_free(&table->arena);
    kp_arena_free(&table->slot_arena);
}

/* Linear probing, in a table that is at most half full.
 *
 * Invariant: of the rows counted for a key, the lowest `row_limit` are its `first_row` and among
 * its members, in whatever order they came. */
#include "kernel/key_table.h"

enum { FIRST_SLOTS = 64 };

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

static bool grow(kp_key_table *table) {
    kp_key_table grown = {.slot_count = KP_MAX(table->slot_count * 2, FIRST_SLOTS)};
    grown.slots = calloc(grown.slot_count, sizeof *grown.slots);
    if (grown.slots == NULL) {
        return false;
    }
    for (size_t from = 0; from < table->slot_count; from++) {
        const kp_key_slot slot = table->slots[from];
        size_t at = kp_key_home(&grown, slot.fingerprint);
        while (slot.entry != NULL && grown.slots[at].entry != NULL) {
            at = (at + 1) & (grown.slot_count - 1);
        }
        if (slot.entry != NULL) {
            grown.slots[at] = slot;
        }
    }
    free(table->slots);
    table->slots = grown.slots;
    table->slot_count = grown.slot_count;
    return true;
}

static kp_key_entry *new_entry(kp_key_table *table, kp_text key) {
    const size_t before = members_size(table);
    char *bytes = take_words(&table->arena, before + sizeof(kp_key_entry) + key.size);
    if (bytes == NULL) {
        return NULL;
    }
    kp_key_entry *entry = (kp_key_entry *)(bytes + before);
    *entry = (kp_key_entry){.size = key.size};
    memcpy(entry->key, key.data, key.size);
    if (before > 0) {
        *members_of(entry) = (members){0};
    }
    table->count++;
    return entry;
}

kp_key_entry *kp_key_table_enter(kp_key_table *table, uint64_t fingerprint, kp_text key) {
    if (key.data == NULL || (table->count >= table->slot_count / 2 && !grow(table))) {
        return NULL;
    }
    for (size_t at = kp_key_home(table, fingerprint);; at++) {
        kp_key_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (slot->entry == NULL) {
            *slot = (kp_key_slot){fingerprint, new_entry(table, key)};
            return slot->entry;
        }
        if (slot->fingerprint == fingerprint && kp_text_equal(kp_key_entry_key(slot->entry), key)) {
            return slot->entry;
        }
    }
}

kp_key_entry *kp_key_table_find(const kp_key_table *table, uint64_t fingerprint, kp_text key) {
    for (size_t at = kp_key_home(table, fingerprint); table->count > 0; at++) {
        const kp_key_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (slot->entry == NULL || (slot->fingerprint == fingerprint &&
                                    kp_text_equal(kp_key_entry_key(slot->entry), key))) {
            return slot->entry;
        }
    }
    return NULL;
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
    }
    return added != NULL;
}

__attribute__((flatten)) bool kp_key_table_add(kp_key_table *table, const kp_candidate *candidates,
                                               size_t count) {
    for (size_t index = 0; index < count; index++) {
        kp_key_table_prefetch(table, candidates[index].fingerprint);
    }
    for (size_t index = 0; table->slots != NULL && index < count; index++) {
        __builtin_prefetch(table->slots[kp_key_home(table, candidates[index].fingerprint)].entry,
                           1);
    }
    for (const kp_candidate *next = candidates; next < candidates + count; next++) {
        kp_key_entry *entry = kp_key_table_enter(table, next->fingerprint, next->key);
        if (entry == NULL || !kp_key_table_count(table, entry, next->row, next->count)) {
            return false;
        }
    }
    return true;
}

/* Its highest row stands for those that it has not kept. */
static bool visit_entry(const kp_key_table *table, kp_key_slot slot, kp_key_rows_fn visit,
                        void *context) {
    kp_key_entry *entry = slot.entry;
    const members own =
        table->row_limit > 1 ? *members_of(entry) : (members){NULL, entry->first_row};
    uint64_t rest = entry->count;
    bool visited = true;
    for (const member *next = &(member){entry->first_row, own.list}; visited && next != NULL;
         next = next->next) {
        if (next->row != own.highest) {
            visited = visit(context, slot.fingerprint, kp_key_entry_key(entry), next->row, 1);
            rest--;
        }
    }
    return visited && visit(context, slot.fingerprint, kp_key_entry_key(entry), own.highest, rest);
}

bool kp_key_table_each(const kp_key_table *table, kp_key_rows_fn visit, void *context) {
    bool visited = true;
    for (size_t at = 0; visited && at < table->slot_count; at++) {
        visited =
            table->slots[at].entry == NULL || visit_entry(table, table->slots[at], visit, context);
    }
    return visited;
}

bool kp_key_table_first_rows(const kp_key_table *table, kp_key_entry *entry, kp_first_rows *first) {
    bool added = kp_first_rows_add(first, entry->first_row);
    for (const member *next = table->row_limit > 1 ? members_of(entry)->list : NULL;
         added && next != NULL; next = next->next) {
        added = kp_first_rows_add(first, next->row);
    }
    kp_first_rows_settle(first);
    return added;
}

void kp_key_table_clear(kp_key_table *table) {
    if (table->count > 0) {
        kp_arena_reset(&table->arena);
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
        table->count = 0;
    }
}

static bool keep_group(const kp_key_table *table, kp_key_entry *entry, kp_found_group found,
                       kp_first_rows *first, kp_found_groups *groups) {
    kp_first_rows_clear(first);
    const bool added = kp_key_table_first_rows(table, entry, first);
    found.rows = first->rows.items;
    found.row_count = first->rows.count;
    return added && kp_found_groups_keep(groups, found);
}

bool kp_key_table_report(kp_key_table *table, bool orders_by_key, kp_found_groups *groups) {
    if (table->count == 0) {
        return true;
    }
    /* The used slots go to the front, with no branch on which they are. */
    kp_key_slot *slots = table->slots;
    for (size_t at = 0, used = 0; used < table->count; at++) {
        slots[used] = slots[at];
        used += slots[at].entry != NULL;
    }
    kp_first_rows first = {.limit = table->row_limit};
    bool reported = true;
    for (size_t index = 0; reported && index < table->count && slots[index].entry != NULL;
         index++) {
        kp_key_entry *entry = slots[index].entry;
        const kp_found_group found = {entry->count, entry->first_row, slots[index].fingerprint,
                                      .key =
                                          orders_by_key ? kp_key_entry_key(entry) : (kp_text){0}};
        reported = entry->count < 2 || !kp_found_groups_count(groups, &found) ||
                   keep_group(table, entry, found, &first, groups);
    }
    free(first.rows.items);
    kp_key_table_clear(table);
    return reported;
}

void kp_key_table_free(kp_key_table *table) {
    kp_arena_free(&table->arena);
    free(table->slots);
}

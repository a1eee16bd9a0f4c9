/* An external merge sort. A lane gathers records until its budget is spent, and spills them as a
 * sorted run. kp_sorter_start puts a cursor for each run in a heap, whose top is the least row.
 *
 * Invariants: no run is empty. A cursor's `least` may point into its `loaded`, so it lasts only
 * until the cursor advances. Records are padded to their alignment, on disk too.
 *
 * Threading: a worker adds only to its own lane. One thread starts and takes, after the last add.
 */
#include "kernel/sorter.h"

#include "base/arena.h"
#include "base/vector.h"
#include "base/workers.h"

#include <endian.h>

enum { LEAST_READ = 2 << 10, MOST_READ = 256 << 10, LEAST_RUN = 256 << 10, LEAST_MERGED = 4 };

typedef struct record {
    kp_row_id row;
    uint32_t key_size;
    uint32_t payload_size;
    char bytes[];
} record;

/* The start of the key settles most comparisons without a look at the record. */
typedef struct entry {
    uint64_t prefix;
    const record *whole;
} entry;

typedef struct extent {
    uint64_t begin;
    uint64_t end;
} extent;

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_budget budget;
    size_t held;
    size_t largest; /* of its records */
    kp_arena arena;
    KP_VECTOR(entry) entries;
    KP_VECTOR(extent) spilled;
} lane;

/* A sorted run that is being merged: a lane's entries, or an extent of its file. */
typedef struct cursor {
    entry least;
    const lane *owner;
    bool is_spilled;
    extent unread;
    kp_buffer loaded;
    size_t next; /* in `loaded` or in the entries */
} cursor;

struct kp_sorter {
    size_t workers;
    size_t read_size;
    KP_VECTOR(cursor) heap;
    lane lanes[];
};

static size_t size_of(const record *stored) {
    const size_t size = sizeof *stored + stored->key_size + stored->payload_size;
    return size + -size % alignof(record);
}

static kp_text key_of(const record *stored) {
    return (kp_text){stored->bytes, stored->key_size};
}

static entry entry_of(const record *stored) {
    uint64_t prefix = 0;
    memcpy(&prefix, stored->bytes, KP_MIN(stored->key_size, sizeof prefix));
    return (entry){be64toh(prefix), stored};
}

static int order_entries(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    if (a->prefix != b->prefix) {
        return a->prefix < b->prefix ? -1 : 1;
    }
    const kp_text keys[] = {key_of(a->whole), key_of(b->whole)};
    const int order = kp_text_order(&keys[0], &keys[1]);
    return order != 0 ? order : KP_ORDER(a->whole->row, b->whole->row);
}

kp_sorter *kp_sorter_new(size_t workers, kp_budget budget) {
    kp_sorter *sorter = kp_workers_alloc(1, sizeof *sorter + workers * sizeof(lane));
    for (size_t worker = 0; sorter != NULL && worker < workers; worker++) {
        sorter->lanes[sorter->workers++].budget =
            (kp_budget){budget.spill, worker, KP_MAX(budget.bytes, (size_t)LEAST_RUN)};
    }
    return sorter;
}

static bool spill(lane *own) {
    KP_SORT(own->entries, order_entries);
    const uint64_t begin = kp_spill_offset(own->budget);
    bool spilled = true;
    for (size_t index = 0; spilled && index < own->entries.count; index++) {
        const record *stored = own->entries.items[index].whole;
        spilled = kp_spill_write(own->budget, stored, size_of(stored));
    }
    own->entries.count = 0;
    own->held = 0;
    kp_arena_free(&own->arena);
    return spilled && kp_spill_flush(own->budget) &&
           KP_PUSH(own->spilled, (extent){begin, kp_spill_offset(own->budget)});
}

bool kp_sorter_add(kp_sorter *sorter, size_t worker, kp_sorted_row row) {
    lane *own = &sorter->lanes[worker];
    const record head = {row.row, (uint32_t)row.key.size, (uint32_t)row.payload.size};
    const size_t size = size_of(&head);
    record *stored =
        row.key.size + row.payload.size < UINT32_MAX ? kp_arena_array(&own->arena, 1, size) : NULL;
    if (stored == NULL) {
        return false;
    }
    *stored = head;
    memcpy(stored->bytes, row.key.data, row.key.size);
    memcpy(stored->bytes + row.key.size, row.payload.data, row.payload.size);
    own->largest = KP_MAX(own->largest, size);
    own->held += size + 3 * sizeof(entry); /* qsort makes a copy */
    return KP_PUSH(own->entries, entry_of(stored)) && (own->held < own->budget.bytes || spill(own));
}

/* Makes sure that `size` bytes from `next` on are loaded. */
static bool load(const kp_sorter *sorter, cursor *run, size_t size) {
    kp_buffer *loaded = &run->loaded;
    const size_t left = loaded->size - run->next;
    if (left >= size) {
        return true;
    }
    const size_t more =
        KP_MIN(KP_MAX(size, sorter->read_size) - left, run->unread.end - run->unread.begin);
    if (left > 0) {
        memmove(loaded->data, loaded->data + run->next, left);
    }
    loaded->size = left;
    run->next = 0;
    if (!kp_buffer_reserve(loaded, more) ||
        !kp_spill_read(run->owner->budget, run->unread.begin, loaded->data + left, more)) {
        return false;
    }
    loaded->size += more;
    run->unread.begin += more;
    return true;
}

/* Leaves `least` without a record at the run's end. */
static bool advance(const kp_sorter *sorter, cursor *run) {
    run->least = (entry){0};
    if (!run->is_spilled) {
        if (run->next < run->owner->entries.count) {
            run->least = run->owner->entries.items[run->next++];
        }
        return true;
    }
    if (run->next == run->loaded.size && run->unread.begin == run->unread.end) {
        return true;
    }
    if (!load(sorter, run, sizeof(record)) ||
        !load(sorter, run, size_of((const record *)(run->loaded.data + run->next)))) {
        return false;
    }
    run->least = entry_of((const record *)(run->loaded.data + run->next));
    run->next += size_of(run->least.whole);
    return true;
}

static void sift_down(kp_sorter *sorter, size_t at) {
    cursor *heap = sorter->heap.items;
    const cursor sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < sorter->heap.count; at = child) {
        child += child + 1 < sorter->heap.count &&
                 order_entries(&heap[child + 1].least, &heap[child].least) < 0;
        if (order_entries(&heap[child].least, &sinking.least) >= 0) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

/* Adds the lane's first `count` extents. */
static bool add_cursors(kp_sorter *sorter, const lane *own, size_t count) {
    bool added = true;
    for (size_t index = 0; added && index < count; index++) {
        added = KP_PUSH(
            sorter->heap,
            (cursor){.owner = own, .is_spilled = true, .unread = own->spilled.items[index]});
    }
    return added;
}

static bool start_merge(kp_sorter *sorter) {
    const size_t share = sorter->lanes->budget.bytes / 2 / (sorter->heap.count + 1);
    sorter->read_size = KP_MIN(KP_MAX(share, (size_t)LEAST_READ), (size_t)MOST_READ);
    bool started = true;
    for (size_t index = 0; started && index < sorter->heap.count; index++) {
        cursor *run = &sorter->heap.items[index];
        started = advance(sorter, run) && run->least.whole != NULL; /* no run is empty */
    }
    for (size_t index = sorter->heap.count; started && index-- > 0;) {
        sift_down(sorter, index);
    }
    return started;
}

/* A merge holds a whole record of each run, so runs of long records are first merged into fewer. */
static bool merge_ahead(kp_sorter *sorter, lane *own) {
    const size_t most = KP_MAX(own->budget.bytes / (own->largest + 1), (size_t)LEAST_MERGED);
    bool merged = true;
    while (merged && own->spilled.count > most) {
        const uint64_t begin = kp_spill_offset(own->budget);
        merged = add_cursors(sorter, own, most) && start_merge(sorter);
        while (merged && sorter->heap.count > 0) {
            const record *least = sorter->heap.items->least.whole;
            merged = kp_spill_write(own->budget, least, size_of(least)) && kp_sorter_drop(sorter);
        }
        own->spilled.count -= most;
        memmove(own->spilled.items, own->spilled.items + most, own->spilled.count * sizeof(extent));
        own->spilled.items[own->spilled.count++] = (extent){begin, kp_spill_offset(own->budget)};
        merged = merged && kp_spill_flush(own->budget);
    }
    return merged;
}

bool kp_sorter_start(kp_sorter *sorter) {
    lane *const end = sorter->lanes + sorter->workers;
    bool started = true;
    for (lane *own = sorter->lanes; started && own < end; own++) {
        started = own->spilled.count == 0 ||
                  ((own->entries.count == 0 || spill(own)) && merge_ahead(sorter, own));
    }
    for (lane *own = sorter->lanes; started && own < end; own++) {
        KP_SORT(own->entries, order_entries);
        started = (own->entries.count == 0 || KP_PUSH(sorter->heap, (cursor){.owner = own})) &&
                  add_cursors(sorter, own, own->spilled.count);
    }
    return started && start_merge(sorter);
}

kp_sorted_row kp_sorter_least(const kp_sorter *sorter) {
    if (sorter->heap.count == 0) {
        return (kp_sorted_row){0};
    }
    const record *least = sorter->heap.items->least.whole;
    return (kp_sorted_row){
        key_of(least), least->row, {least->bytes + least->key_size, least->payload_size}};
}

bool kp_sorter_drop(kp_sorter *sorter) {
    cursor *top = sorter->heap.items;
    if (!advance(sorter, top)) {
        return false;
    }
    if (top->least.whole == NULL) {
        kp_buffer_free(&top->loaded);
        *top = sorter->heap.items[--sorter->heap.count];
    }
    sift_down(sorter, 0);
    return true;
}

void kp_sorter_free(kp_sorter *sorter) {
    if (sorter == NULL) {
        return;
    }
    for (size_t index = 0; index < sorter->heap.count; index++) {
        kp_buffer_free(&sorter->heap.items[index].loaded);
    }
    for (lane *own = sorter->lanes; own < sorter->lanes + sorter->workers; own++) {
        kp_arena_free(&own->arena);
        free(own->entries.items);
        free(own->spilled.items);
    }
    free(sorter->heap.items);
    free(sorter);
}

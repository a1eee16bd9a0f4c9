/* An external merge sort. A lane gathers records until its budget is spent, and spills them as a
 * run, sorted by radix. kp_sorter_start puts a cursor for each run in a heap, whose top is the
 * least row.
 *
 * Invariants: no run is empty. A cursor's `least` may point into its `loaded`, so it lasts only
 * until the cursor advances. Records are padded to their alignment, on disk too.
 *
 * Threading: a worker adds only to its own lane. Starting, after the last add, sorts the lanes on
 * threads of its own. One thread at a time takes. */
#include "kernel/sorter.h"

#include "base/arena.h"
#include "base/bits.h"
#include "base/vector.h"
#include "base/workers.h"

#include <endian.h>
#include <stdatomic.h>

enum { LEAST_READ = 2 << 10, MOST_READ = 256 << 10, LEAST_RUN = 256 << 10, LEAST_MERGED = 4 };
enum { WIDEST_DIGIT = 12, MOST_INSERTED = 24, DEEPEST_RADIX = 64, WORTH_A_THREAD = 1 << 14 };
enum { FETCHED_AHEAD = 32, MOST_FETCHED = 1024 }; /* records, which lie all over memory */

typedef struct record {
    kp_row_id row;
    uint32_t key_size;
    uint32_t payload_size;
    char bytes[];
} record;

/* Eight bytes of the key settle most comparisons without a look at the record. They are its first,
 * but while a lane is sorted. */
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
    atomic_size_t next_lane; /* to be sorted */
    KP_VECTOR(cursor) cursors;
    KP_VECTOR(cursor *) heap;
    lane lanes[];
};

static size_t size_of(const record *stored) {
    const size_t size = sizeof *stored + stored->key_size + stored->payload_size;
    return size + -size % alignof(record);
}

static kp_text key_of(const record *stored) {
    return (kp_text){stored->bytes, stored->key_size};
}

/* Padded with zeros. */
static uint64_t key_word(const record *stored, size_t offset) {
    uint64_t word = 0;
    if (offset + sizeof word <= stored->key_size) {
        memcpy(&word, stored->bytes + offset, sizeof word);
    } else if (offset < stored->key_size) {
        memcpy(&word, stored->bytes + offset, stored->key_size - offset);
    }
    return be64toh(word);
}

static entry entry_of(const record *stored) {
    return (entry){key_word(stored, 0), stored};
}

/* Asks for one cache line of each record before the next line of any: a second request to a page
 * waits for the first to find it, and holds up those behind. */
__attribute__((always_inline)) static inline void fetch(const entry *items, size_t count,
                                                        size_t lines) {
    for (size_t line = 0; line < lines; line++) {
        for (size_t at = 0; at < count; at++) {
            __builtin_prefetch((const char *)items[at].whole + line * 64);
        }
    }
}

static int order_records(const record *a, const record *b) {
    const kp_text keys[] = {key_of(a), key_of(b)};
    const int order = kp_text_order(&keys[0], &keys[1]);
    return order != 0 ? order : KP_ORDER(a->row, b->row);
}

static inline bool is_before(entry a, entry b) {
    return a.prefix != b.prefix ? a.prefix < b.prefix : order_records(a.whole, b.whole) < 0;
}

/* ---- Sorting a lane ---- */

/* Entries whose keys are equal before `offset`, where their prefixes start. */
typedef struct range {
    entry *items;
    entry *spare; /* as many */
    size_t count;
    size_t offset;
    unsigned depth; /* of the recursion */
    bool is_fetched;
} range;

static int order_entries(const void *left, const void *right) {
    return order_records(((const entry *)left)->whole, ((const entry *)right)->whole);
}

static void sort_by_insertion(entry *items, size_t count) {
    for (size_t next = 1; next < count; next++) {
        const entry moving = items[next];
        size_t at = next;
        for (; at > 0 && is_before(moving, items[at - 1]); at--) {
            items[at] = items[at - 1];
        }
        items[at] = moving;
    }
}

/* Moves the prefixes on to the keys' next bytes. When all keys have ended, they differ at most in
 * their numbers of last zeros, so their sizes order them, and then their rows. */
static void load_next_prefixes(range *own) {
    entry *items = own->items;
    size_t shortest = SIZE_MAX;
    size_t longest = 0;
    own->offset += sizeof items->prefix;
    for (size_t at = 0; at < own->count; at++) {
        __builtin_prefetch(items[KP_MIN(at + FETCHED_AHEAD, own->count - 1)].whole->bytes);
        const record *stored = items[at].whole;
        items[at].prefix = key_word(stored, own->offset);
        shortest = KP_MIN(shortest, stored->key_size);
        longest = KP_MAX(longest, stored->key_size);
    }
    for (size_t at = 0; longest <= own->offset && at < own->count; at++) {
        items[at].prefix = shortest < longest ? items[at].whole->key_size : items[at].whole->row;
    }
}

/* Not inlined, to keep its counts out of the frames of the recursion. */
__attribute__((noinline)) static void distribute(range own, unsigned shift, unsigned bits) {
    size_t starts[1 << WIDEST_DIGIT];
    const size_t mask = ((size_t)1 << bits) - 1;
    memset(starts, 0, (mask + 1) * sizeof *starts);
    for (size_t at = 0; at < own.count; at++) {
        starts[own.items[at].prefix >> shift & mask]++;
    }
    for (size_t digit = 0, total = 0; digit <= mask; digit++) {
        total += starts[digit];
        starts[digit] = total - starts[digit];
    }
    for (size_t at = 0; at < own.count; at++) {
        own.spare[starts[own.items[at].prefix >> shift & mask]++] = own.items[at];
    }
    memcpy(own.items, own.spare, own.count * sizeof(entry));
}

static uint64_t differing_bits(range own) {
    uint64_t bits = 0;
    for (size_t at = 1; at < own.count; at++) {
        bits |= own.items[at].prefix ^ own.items->prefix;
    }
    return bits;
}

/* From the highest digit down, where a digit starts at the first bit that differs. */
static void sort_range(range own) {
    if (!own.is_fetched && own.count <= MOST_FETCHED) {
        own.is_fetched = true;
        fetch(own.items, own.count, 2);
    }
    if (own.count <= MOST_INSERTED) {
        sort_by_insertion(own.items, own.count);
        return;
    }
    uint64_t differing = differing_bits(own);
    for (; differing == 0 && own.depth < DEEPEST_RADIX; own.depth++) {
        load_next_prefixes(&own);
        differing = differing_bits(own);
    }
    if (differing == 0 || own.depth >= DEEPEST_RADIX) {
        qsort(own.items, own.count, sizeof(entry), order_entries);
        return;
    }
    const unsigned bits = KP_MIN(kp_bit_width(own.count) + 1, (unsigned)WIDEST_DIGIT);
    const unsigned shift = KP_MAX(kp_bit_width(differing), bits) - bits;
    distribute(own, shift, bits);
    for (size_t begin = 0, end = 0; begin < own.count; begin = end) {
        const uint64_t digit = own.items[begin].prefix >> shift;
        while (end < own.count && own.items[end].prefix >> shift == digit) {
            end++;
        }
        if (end - begin > 1) {
            sort_range((range){own.items + begin, own.spare, end - begin, own.offset, own.depth + 1,
                               own.is_fetched});
        }
    }
}

static bool sort_lane(lane *own) {
    kp_arena arena = {0};
    entry *spare = kp_arena_aligned(&arena, own->entries.count * sizeof(entry));
    if (spare != NULL) {
        sort_range((range){own->entries.items, spare, .count = own->entries.count});
    }
    kp_arena_free(&arena);
    return spare != NULL;
}

static const record *record_at(const lane *own, size_t index) {
    if (index % FETCHED_AHEAD == 0 && index + FETCHED_AHEAD < own->entries.count) {
        const size_t first = index + FETCHED_AHEAD;
        fetch(own->entries.items + first, KP_MIN(own->entries.count - first, (size_t)FETCHED_AHEAD),
              3);
    }
    return own->entries.items[index].whole;
}

/* ---- Adding ---- */

kp_sorter *kp_sorter_new(size_t workers, kp_budget budget) {
    kp_sorter *sorter = kp_workers_alloc(1, sizeof *sorter + workers * sizeof(lane));
    for (size_t worker = 0; sorter != NULL && worker < workers; worker++) {
        sorter->lanes[sorter->workers++].budget =
            (kp_budget){budget.spill, worker, KP_MAX(budget.bytes, (size_t)LEAST_RUN)};
    }
    return sorter;
}

static bool spill(lane *own) {
    const uint64_t begin = kp_spill_offset(own->budget);
    bool spilled = sort_lane(own);
    for (size_t index = 0; spilled && index < own->entries.count; index++) {
        const record *stored = record_at(own, index);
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
    record *stored = row.key.size + row.payload.size < UINT32_MAX
                         ? (record *)kp_arena_bytes(&own->arena, size)
                         : NULL;
    if (stored == NULL) {
        return false;
    }
    memset((char *)stored + size - alignof(record), 0, alignof(record));
    *stored = head;
    memcpy(stored->bytes, row.key.data, row.key.size);
    memcpy(stored->bytes + row.key.size, row.payload.data, row.payload.size);
    own->largest = KP_MAX(own->largest, size);
    own->held += size + 3 * sizeof(entry); /* with the spare one, and the vector's slack */
    return KP_PUSH(own->entries, entry_of(stored)) && (own->held < own->budget.bytes || spill(own));
}

/* ---- Merging ---- */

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
            run->least = entry_of(record_at(run->owner, run->next++));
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
    cursor **heap = sorter->heap.items;
    cursor *sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < sorter->heap.count; at = child) {
        child +=
            child + 1 < sorter->heap.count && is_before(heap[child + 1]->least, heap[child]->least);
        if (!is_before(heap[child]->least, sinking->least)) {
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
            sorter->cursors,
            (cursor){.owner = own, .is_spilled = true, .unread = own->spilled.items[index]});
    }
    return added;
}

static bool start_merge(kp_sorter *sorter) {
    const size_t share = sorter->lanes->budget.bytes / 2 / (sorter->cursors.count + 1);
    sorter->read_size = KP_MIN(KP_MAX(share, (size_t)LEAST_READ), (size_t)MOST_READ);
    bool started = true;
    for (size_t index = 0; started && index < sorter->cursors.count; index++) {
        cursor *run = &sorter->cursors.items[index];
        started = advance(sorter, run) && run->least.whole != NULL && KP_PUSH(sorter->heap, run);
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
            const record *least = sorter->heap.items[0]->least.whole;
            merged = kp_spill_write(own->budget, least, size_of(least)) && kp_sorter_drop(sorter);
        }
        sorter->cursors.count = merged ? 0 : sorter->cursors.count;
        own->spilled.count -= most;
        memmove(own->spilled.items, own->spilled.items + most, own->spilled.count * sizeof(extent));
        own->spilled.items[own->spilled.count++] = (extent){begin, kp_spill_offset(own->budget)};
        merged = merged && kp_spill_flush(own->budget);
    }
    return merged;
}

static kp_status finish_lanes(void *context, size_t worker, kp_error *error) {
    (void)worker;
    kp_sorter *sorter = context;
    for (size_t index; (index = sorter->next_lane++) < sorter->workers;) {
        lane *own = &sorter->lanes[index];
        KP_TRY_ALLOC(own->entries.count == 0 ||
                         (own->spilled.count > 0 ? spill(own) : sort_lane(own)),
                     error);
    }
    return KP_OK;
}

bool kp_sorter_start(kp_sorter *sorter) {
    lane *const end = sorter->lanes + sorter->workers;
    size_t threads = 0;
    for (const lane *own = sorter->lanes; own < end; own++) {
        threads += own->entries.count >= WORTH_A_THREAD;
    }
    bool started = kp_workers_run(threads, finish_lanes, sorter, &(kp_error){0}) == KP_OK;
    for (lane *own = sorter->lanes; started && own < end; own++) {
        started = merge_ahead(sorter, own);
    }
    for (lane *own = sorter->lanes; started && own < end; own++) {
        started = (own->entries.count == 0 || KP_PUSH(sorter->cursors, (cursor){.owner = own})) &&
                  add_cursors(sorter, own, own->spilled.count);
    }
    return started && start_merge(sorter);
}

kp_sorted_row kp_sorter_least(const kp_sorter *sorter) {
    if (sorter->heap.count == 0) {
        return (kp_sorted_row){0};
    }
    const record *least = sorter->heap.items[0]->least.whole;
    return (kp_sorted_row){
        key_of(least), least->row, {least->bytes + least->key_size, least->payload_size}};
}

bool kp_sorter_drop(kp_sorter *sorter) {
    cursor *top = sorter->heap.items[0];
    if (!advance(sorter, top)) {
        return false;
    }
    if (top->least.whole == NULL) {
        kp_buffer_free(&top->loaded);
        sorter->heap.items[0] = sorter->heap.items[--sorter->heap.count];
    }
    sift_down(sorter, 0);
    return true;
}

void kp_sorter_free(kp_sorter *sorter) {
    if (sorter == NULL) {
        return;
    }
    for (size_t index = 0; index < sorter->cursors.count; index++) {
        kp_buffer_free(&sorter->cursors.items[index].loaded);
    }
    for (lane *own = sorter->lanes; own < sorter->lanes + sorter->workers; own++) {
        kp_arena_free(&own->arena);
        free(own->entries.items);
        free(own->spilled.items);
    }
    free(sorter->cursors.items);
    free((void *)sorter->heap.items);
    free(sorter);
}

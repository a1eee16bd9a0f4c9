/* Take, from any threads, each in its own lane; then finish, on one.
 *
 * Keys are ordered part by part, as signed numbers. Invariant: every kept key without a NULL lies
 * in a span that was noted for its batch. A key with a NULL equals none that was taken. */
#include "kernel/ascending.h"

#include "base/wide.h"
#include "base/workers.h"

enum {
    LONGEST_SPAN = 1 << 15, /* in rows: an overlap at its end has them all read again */
    SPANS_LOOKED_BACK = 256,
    OVERLAPS_FORGIVEN = 2,
};

typedef struct bound {
    int64_t parts[KP_FEW_NUMBERS];
} bound;

typedef struct span {
    bound least;
    bound most;
    kp_row_id first_row;
    size_t taken; /* so many rows from that one; 0 if its rows went the usual way */
    bool overlaps;
} span;

typedef struct lane {
    alignas(KP_CACHE_LINE) KP_VECTOR(span) spans;
    size_t taken_count; /* of spans */
    size_t overlaps;    /* that were seen early */
} lane;

struct kp_ascending {
    size_t threads;
    lane lanes[];
};

kp_ascending *kp_ascending_new(size_t threads) {
    kp_ascending *ascending = kp_workers_alloc(1, sizeof *ascending + threads * sizeof(lane));
    if (ascending != NULL) {
        ascending->threads = threads;
    }
    return ascending;
}

static bool is_below(const bound *a, const bound *b) {
    size_t part = 0;
    while (part + 1 < KP_FEW_NUMBERS && a->parts[part] == b->parts[part]) {
        part++;
    }
    return a->parts[part] < b->parts[part];
}

static bool overlap(const span *a, const span *b) {
    return !is_below(&a->most, &b->least) && !is_below(&b->most, &a->least);
}

/* From the last part to the first, which has the last word. */
KP_WIDE static bool ascends(const kp_keys *keys, size_t count) {
    int64_t rises[KP_BATCH_ROWS];
    const int64_t *numbers = keys->parts.items[keys->shape->part_count - 1].numbers;
    for (size_t row = 1; row < count; row++) {
        rises[row] = numbers[row - 1] < numbers[row];
    }
    for (size_t part = keys->shape->part_count - 1; part-- > 0;) {
        numbers = keys->parts.items[part].numbers;
        for (size_t row = 1; row < count; row++) {
            rises[row] =
                numbers[row - 1] == numbers[row] ? rises[row] : numbers[row - 1] < numbers[row];
        }
    }
    int64_t all = 1;
    for (size_t row = 1; row < count; row++) {
        all &= rises[row];
    }
    return all != 0;
}

static bool can_take(const kp_keys *keys, const kp_batch *batch) {
    bool is_whole = keys->kept_count == keys->count && batch->rows == NULL && !keys->is_condensed;
    for (size_t part = 0; is_whole && part < keys->shape->part_count; part++) {
        is_whole = kp_next_null(&keys->parts.items[part], 0, keys->count) >= keys->count;
    }
    return is_whole && ascends(keys, KP_MIN(keys->count, 16)) && ascends(keys, keys->count);
}

static bound key_at(const kp_keys *keys, size_t row) {
    bound key = {0};
    for (size_t part = 0; part < keys->shape->part_count; part++) {
        key.parts[part] = keys->parts.items[part].numbers[row];
    }
    return key;
}

/* By the first part alone. It is upside down if that is always NULL. */
KP_WIDE static span span_of(const kp_keys *keys) {
    const kp_column first = keys->parts.items[0];
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t start = 0; start < keys->count; start += 64) {
        const uint64_t valid = first.valid != NULL ? first.valid[start / 64] : UINT64_MAX;
        const uint64_t end = KP_MIN(keys->count - start, 64);
        for (uint64_t bit = 0; bit < end; bit++) {
            const int64_t present = -(int64_t)(valid >> bit & 1);
            const int64_t number = first.numbers[start + bit] & present;
            least = KP_MIN(least, number | (INT64_MAX & ~present));
            most = KP_MAX(most, number | (INT64_MIN & ~present));
        }
    }
    return (span){.least = {{least, INT64_MIN, INT64_MIN, INT64_MIN}},
                  .most = {{most, INT64_MAX, INT64_MAX, INT64_MAX}}};
}

static bool note_other(lane *own, span next) {
    span *last = own->spans.count > 0 ? &own->spans.items[own->spans.count - 1] : NULL;
    if (is_below(&next.most, &next.least)) {
        return true;
    }
    if (last == NULL || last->taken > 0 || (!overlap(last, &next) && own->taken_count > 0)) {
        return KP_PUSH(own->spans, next);
    }
    last->least = is_below(&next.least, &last->least) ? next.least : last->least;
    last->most = is_below(&last->most, &next.most) ? next.most : last->most;
    return true;
}

/* Files that are each sorted often cover the same keys, and would all be read twice. */
static bool has_overlap(const lane *own, const span *next) {
    const size_t count = own->spans.count;
    bool has = false;
    for (size_t index = count - KP_MIN(count, SPANS_LOOKED_BACK); index < count; index++) {
        has |= overlap(&own->spans.items[index], next);
    }
    return has;
}

bool kp_ascending_take(kp_ascending *ascending, size_t worker, kp_keys *keys,
                       const kp_batch *batch) {
    lane *own = &ascending->lanes[worker];
    if (own->overlaps > OVERLAPS_FORGIVEN + own->taken_count / 4 || !can_take(keys, batch)) {
        return note_other(own, span_of(keys));
    }
    const span next = {key_at(keys, 0), key_at(keys, keys->count - 1), batch->first_row,
                       .taken = keys->count};
    span *last = own->spans.count > 0 ? &own->spans.items[own->spans.count - 1] : NULL;
    if (own->spans.count > 0 && last->taken > 0 && last->taken < LONGEST_SPAN &&
        last->first_row + last->taken == next.first_row && is_below(&last->most, &next.least)) {
        last->most = next.most;
        last->taken += next.taken;
    } else if (has_overlap(own, &next)) {
        own->overlaps++;
        return note_other(own, (span){.least = next.least, .most = next.most});
    } else if (KP_PUSH(own->spans, next)) {
        own->taken_count++;
    } else {
        return false;
    }
    keys->kept = (kp_mask){0};
    keys->kept_count = 0;
    return true;
}

static int order_spans(const void *a, const void *b) {
    const bound *left = &((const span *)a)->least;
    const bound *right = &((const span *)b)->least;
    return is_below(right, left) - is_below(left, right);
}

bool kp_ascending_finish(kp_ascending *ascending, bool *has_overlaps) {
    lane *all = ascending->lanes;
    for (const lane *next = all + 1; next < all + ascending->threads; next++) {
        for (size_t index = 0; index < next->spans.count; index++) {
            if (!KP_PUSH(all->spans, next->spans.items[index])) {
                return false;
            }
        }
    }
    KP_SORT(all->spans, order_spans);
    const bound *reach = NULL; /* the highest key of the spans before */
    for (size_t index = 0; index < all->spans.count; index++) {
        span *next = &all->spans.items[index];
        next->overlaps = (reach != NULL && !is_below(reach, &next->least)) ||
                         (index + 1 < all->spans.count && overlap(next, next + 1));
        *has_overlaps |= next->overlaps && next->taken > 0;
        reach = reach == NULL || is_below(reach, &next->most) ? &next->most : reach;
    }
    return true;
}

static void change_rows(const kp_ascending *ascending, bool overlaps, kp_row_set *rows,
                        void (*change)(kp_row_set *rows, kp_row_id first, uint64_t bits)) {
    for (size_t index = 0; index < ascending->lanes->spans.count; index++) {
        const span *next = &ascending->lanes->spans.items[index];
        for (size_t row = 0; next->overlaps == overlaps && row < next->taken; row += 64) {
            change(rows, next->first_row + row, UINT64_MAX >> (64 - KP_MIN(next->taken - row, 64)));
        }
    }
}

void kp_ascending_add_overlaps(const kp_ascending *ascending, kp_row_set *rows) {
    change_rows(ascending, true, rows, kp_row_set_add_bits);
}

void kp_ascending_remove_proved(const kp_ascending *ascending, kp_row_set *rows) {
    change_rows(ascending, false, rows, kp_row_set_remove);
}

void kp_ascending_free(kp_ascending *ascending) {
    for (size_t worker = 0; ascending != NULL && worker < ascending->threads; worker++) {
        free(ascending->lanes[worker].spans.items);
    }
    free(ascending);
}

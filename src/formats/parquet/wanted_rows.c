#include "formats/parquet/wanted_rows.h"

#include "base/vector.h"

static size_t deleted_before(const kp_wanted_rows *wanted, uint64_t stored) {
    return KP_BISECT(at, wanted->deleted_count, wanted->deleted[at] < stored);
}

/* `*deleted` counts the deleted rows before `from`, and then before the result. */
static uint64_t next_wanted(const kp_wanted_rows *wanted, uint64_t from, uint64_t end,
                            size_t *deleted) {
    uint64_t live = from - *deleted;
    if (wanted->chosen != NULL) {
        const kp_row_id id = kp_row_set_next(wanted->chosen, kp_row_id_of(wanted->file, live),
                                             kp_row_id_of(wanted->file, end - *deleted));
        if (id == KP_NO_ROW) {
            return end;
        }
        live = kp_row_in_file(id);
    }
    while (*deleted < wanted->deleted_count && wanted->deleted[*deleted] <= live + *deleted) {
        ++*deleted;
    }
    return live + *deleted;
}

uint64_t kp_next_wanted_row(const kp_wanted_rows *wanted, uint64_t from, uint64_t end) {
    return next_wanted(wanted, from, end, &(size_t){deleted_before(wanted, from)});
}

static size_t pick_chosen(const kp_row_set *chosen, const kp_batch *all, kp_picked_rows *picked) {
    kp_mask mask;
    kp_row_set_mask(chosen, all, &mask);
    size_t count = 0;
    for (size_t word = 0; word < KP_COUNT(mask.words); word++) {
        for (uint64_t bits = mask.words[word]; bits != 0; bits &= bits - 1, count++) {
            picked->places[count] = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits);
            picked->ids[count] = all->first_row + picked->places[count];
        }
    }
    return count;
}

void kp_pick_rows(const kp_wanted_rows *wanted, uint64_t first, size_t span, kp_picked_rows *picked,
                  kp_batch *batch) {
    size_t deleted = deleted_before(wanted, first);
    *batch = (kp_batch){span, .first_row = kp_row_id_of(wanted->file, first - deleted)};
    if (wanted->chosen == NULL && deleted_before(wanted, first + span) == deleted) {
        return;
    }
    size_t count = 0;
    if (wanted->deleted_count == 0) {
        count = pick_chosen(wanted->chosen, batch, picked);
    } else {
        for (uint64_t row = first; row < first + span;
             row = next_wanted(wanted, row + 1, first + span, &deleted)) {
            picked->places[count] = (uint32_t)(row - first);
            picked->ids[count++] = kp_row_id_of(wanted->file, row - deleted);
        }
    }
    batch->count = count;
    batch->rows = picked->ids;
}

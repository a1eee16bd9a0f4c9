/* Sorts rows by key and then by id, each with a payload, in any amount of memory: sorted runs
 * spill, and one merge reads them all back. Add from any threads, start, then take the rows in
 * turn.
 *
 * Functions return false on failure: see kp_spill_fail. */
#ifndef KP_KERNEL_SORTER_H
#define KP_KERNEL_SORTER_H

#include "base/spill.h"
#include "value/batch.h"

typedef struct kp_sorter kp_sorter;

typedef struct kp_sorted_row {
    kp_text key; /* no `data` after the last row */
    kp_row_id row;
    kp_text payload;
} kp_sorted_row;

/* `budget.bytes` is for each worker. NULL when out of memory. */
kp_sorter *kp_sorter_new(size_t workers, kp_budget budget);

KP_MUST_CHECK bool kp_sorter_add(kp_sorter *sorter, size_t worker, kp_sorted_row row);
KP_MUST_CHECK bool kp_sorter_start(kp_sorter *sorter);

/* The least row that is left, which is valid until the next kp_sorter_drop. */
kp_sorted_row kp_sorter_least(const kp_sorter *sorter);
KP_MUST_CHECK bool kp_sorter_drop(kp_sorter *sorter);

/* Accepts NULL. */
void kp_sorter_free(kp_sorter *sorter);

#endif

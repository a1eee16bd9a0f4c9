/* The rows of one file that a read wants. Rows have two numbers: "stored" counts all the rows of
 * the file, and "live" those that its table has not deleted, as row ids do. */
#ifndef KP_FORMATS_PARQUET_WANTED_ROWS_H
#define KP_FORMATS_PARQUET_WANTED_ROWS_H

#include "value/row_set.h"

typedef struct kp_wanted_rows {
    const kp_row_set *chosen; /* NULL for all that are live */
    size_t file;
    const uint64_t *deleted; /* stored rows, ascending */
    size_t deleted_count;
} kp_wanted_rows;

/* The first stored row from `from` on; `end` or more when there is none before that. */
uint64_t kp_next_wanted_row(const kp_wanted_rows *wanted, uint64_t from, uint64_t end);

typedef struct kp_picked_rows {
    uint32_t places[KP_BATCH_ROWS]; /* within the span */
    kp_row_id ids[KP_BATCH_ROWS];
} kp_picked_rows;

/* Begins a batch of the wanted among `span` stored rows from `first`, which is one of them. If the
 * batch has `rows`, they are listed in `picked`. */
void kp_pick_rows(const kp_wanted_rows *wanted, uint64_t first, size_t span, kp_picked_rows *picked,
                  kp_batch *batch);

#endif

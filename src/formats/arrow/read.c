/* Workers take spans of rows in turn, so one huge chunk is shared out as well as many small ones.
 */
#include "base/workers.h"
#include "formats/arrow/table.h"

#include <stdatomic.h>

enum { SPAN_ROWS = 16 * KP_BATCH_ROWS };

typedef struct scan {
    const kp_source *source;
    const kp_arrow_table *table;
    const kp_read *read;
    uint64_t row_count;
    double share_of_row;
    _Atomic(kp_row_id) next_span;
} scan;

/* The chunk that holds a row, which is the last of those that start at or before it. */
static size_t chunk_of(const kp_arrow_table *table, kp_row_id row) {
    return KP_BISECT(at, table->chunk_count, table->starts[at] <= row) - 1;
}

static kp_row_id next_wanted(const scan *run, kp_row_id from, kp_row_id end) {
    return run->read->rows != NULL ? kp_row_set_next(run->read->rows, from, end) : from;
}

/* Hands on one batch, from the wanted row `at` to at most `end`, and moves `at` past it. */
static kp_status hand_on(const scan *run, size_t worker, kp_arrow_reader *reader, kp_row_id *at,
                         kp_row_id end, kp_error *error) {
    const kp_arrow_table *table = run->table;
    const kp_read *read = run->read;
    const size_t chunk = chunk_of(table, *at);
    end = KP_MIN(end, table->starts[chunk + 1]);
    kp_arena_reset(&reader->space.arena);
    kp_column *columns = KP_NEW(&reader->space.arena, kp_column, read->selection_count);
    KP_TRY_ALLOC(columns, error);
    kp_batch batch = {
        .count = KP_MIN(end - *at, (size_t)KP_BATCH_ROWS), .first_row = *at, .columns = columns};
    if (read->rows != NULL) {
        kp_row_id *chosen = kp_arena_aligned(&reader->space.arena, batch.count * sizeof *chosen);
        KP_TRY_ALLOC(chosen, error);
        size_t count = 0;
        for (kp_row_id row = *at; row < end && count < batch.count;
             row = next_wanted(run, row + 1, end)) {
            chosen[count++] = row;
        }
        batch.rows = chosen;
        batch.count = count;
    }
    batch.share = (double)batch.count * run->share_of_row;
    *at = kp_batch_row(&batch, batch.count - 1) + 1;
    const kp_arrow_rows rows = {run->source, &table->root, &table->chunks[chunk],
                                table->starts[chunk], &batch};
    for (size_t index = 0; index < read->selection_count; index++) {
        KP_TRY(kp_arrow_column(reader, &rows, read->selections[index], &columns[index], error));
    }
    return read->consume(read->context, worker, &batch, error);
}

static kp_status read_spans(scan *run, size_t worker, kp_arrow_reader *reader, kp_error *error) {
    for (;;) {
        kp_row_id at = atomic_fetch_add(&run->next_span, SPAN_ROWS);
        if (at >= run->row_count) {
            return KP_OK;
        }
        const kp_row_id end = KP_MIN(at + SPAN_ROWS, run->row_count);
        while ((at = next_wanted(run, at, end)) < end) {
            KP_TRY(hand_on(run, worker, reader, &at, end, error));
        }
    }
}

static kp_status work(void *context, size_t worker, kp_error *error) {
    scan *run = context;
    kp_arrow_reader reader = {0};
    const kp_status status = read_spans(run, worker, &reader, error);
    if (status != KP_OK) {
        run->next_span = run->row_count;
    }
    kp_workspace_free(&reader.space);
    return status;
}

kp_status kp_arrow_read(kp_source *source, const kp_read *read, kp_error *error) {
    scan run = {source, source->state, read, .row_count = kp_source_rows(source)};
    const uint64_t wanted = read->rows != NULL ? kp_row_set_count(read->rows) : run.row_count;
    run.share_of_row = 1 / (double)KP_MAX(wanted, 1);
    return kp_workers_run(KP_MIN(source->setup.threads, run.row_count / SPAN_ROWS + 1), work, &run,
                          error);
}

#include "engine/fetch.h"

#include "base/memory.h"

enum { BYTES_OF_A_ROW = 160 }; /* in the lists here and in a report */

typedef struct lane {
    alignas(KP_CACHE_LINE) kp_arena arena;
    kp_fetched_rows rows;
} lane;

typedef struct reading {
    kp_fetch *fetch;
    lane *lanes;
    atomic_size_t held; /* bytes */
} reading;

bool kp_fetch_select(kp_fetch *fetch, const kp_field *field, kp_form form) {
    size_t place = 0;
    return field == NULL ||
           kp_selections_add(&fetch->selections, (kp_selection){field, form}, &place);
}

static kp_status keep_rows(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    reading *current = context;
    const size_t count = current->fetch->selections.count;
    lane *own = &current->lanes[worker];
    for (size_t row = 0; row < batch->count; row++) {
        size_t held = BYTES_OF_A_ROW + count * sizeof(kp_text);
        kp_text *cells = KP_NEW(&own->arena, kp_text, count);
        KP_TRY_ALLOC(cells, error);
        for (size_t index = 0; index < count; index++) {
            const kp_column *column = &batch->columns[index];
            if (!kp_column_is_null(column, row)) {
                const kp_text cell = column->texts[row];
                cells[index] = (kp_text){kp_arena_text(&own->arena, cell), cell.size};
                KP_TRY_ALLOC(cells[index].data, error);
                held += cell.size;
            }
        }
        if (atomic_fetch_add(&current->held, held) + held >
            kp_memory_for_reading(current->fetch->source->setup.memory_limit)) {
            return KP_FAIL_LIMIT(error, "showing so many rows",
                                 ", or save them with 'keyproof check --failed-rows'");
        }
        const uint64_t line = batch->lines != NULL ? batch->lines[row] : 0;
        KP_TRY_ALLOC(KP_PUSH(own->rows, (kp_fetched_row){kp_batch_row(batch, row), line, cells}),
                     error);
    }
    return KP_OK;
}

static int order_rows(const void *a, const void *b) {
    return KP_ORDER(((const kp_fetched_row *)a)->id, ((const kp_fetched_row *)b)->id);
}

kp_status kp_fetch_read(kp_fetch *fetch, const kp_row_set *rows, kp_error *error) {
    kp_source *source = fetch->source;
    reading current = {fetch, kp_workers_alloc(source->setup.threads, sizeof(lane)), 0};
    KP_TRY_ALLOC(current.lanes, error);
    const kp_read read = {fetch->selections.items, fetch->selections.count, rows, keep_rows,
                          &current};
    kp_status status =
        kp_progress_read(&fetch->engine->progress, "Fetching examples from", source, &read, error);
    fetch->rows.count = 0;
    for (lane *next = current.lanes; next < current.lanes + source->setup.threads; next++) {
        if (status != KP_OK) {
            kp_arena_free(&next->arena);
        }
        kp_arena_adopt(&fetch->engine->report->arena, &next->arena);
        for (size_t index = 0; status == KP_OK && index < next->rows.count; index++) {
            status = KP_PUSH(fetch->rows, next->rows.items[index]) ? KP_OK : KP_FAIL_MEMORY(error);
        }
        free(next->rows.items);
    }
    free(current.lanes);
    KP_SORT(fetch->rows, order_rows);
    if (status == KP_OK && fetch->rows.count != kp_row_set_count(rows)) {
        return KP_FAIL_CHANGED(error, source->container->name);
    }
    return status;
}

const kp_fetched_row *kp_fetch_row(const kp_fetch *fetch, kp_row_id id) {
    return bsearch(&(kp_fetched_row){.id = id}, fetch->rows.items, fetch->rows.count,
                   sizeof(kp_fetched_row), order_rows);
}

kp_text kp_fetch_cell(const kp_fetch *fetch, const kp_text *cells, const kp_field *field,
                      kp_form form) {
    return field != NULL
               ? cells[kp_selections_find(&fetch->selections, (kp_selection){field, form})]
               : (kp_text){0};
}

void kp_fetch_free(kp_fetch *fetch) {
    free(fetch->rows.items);
    kp_selections_free(&fetch->selections);
}

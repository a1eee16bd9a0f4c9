#include "engine/fetch.h"

#include "base/memory.h"
#include "sql/remote.h"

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

bool kp_fetch_select_places(kp_fetch *fetch) {
    const kp_source *source = fetch->source;
    const kp_remote *remote = source->remote;
    bool is_selected = kp_fetch_select(fetch, source->identity.id, KP_FORM_DISPLAY) &&
                       kp_fetch_select(fetch, source->identity.space, KP_FORM_DISPLAY) &&
                       (remote == NULL || (kp_fetch_select(fetch, remote->file, KP_FORM_DISPLAY) &&
                                           kp_fetch_select(fetch, remote->row, KP_FORM_DISPLAY)));
    for (size_t index = 0; is_selected && remote != NULL && index < remote->locators.count;
         index++) {
        is_selected = kp_fetch_select(fetch, remote->locators.items[index], KP_FORM_DISPLAY);
    }
    return is_selected;
}

static kp_status keep_rows(void *context, size_t worker, const kp_batch *batch, const kp_mask *rows,
                           kp_error *error) {
    reading *current = context;
    const kp_fetch *fetch = current->fetch;
    const size_t count = fetch->parts != NULL ? fetch->parts->part_count : fetch->selections.count;
    lane *own = &current->lanes[worker];
    for (size_t row = 0; row < batch->count; row++) {
        if (!kp_mask_has(rows, row)) {
            continue;
        }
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

static kp_status keep_batch(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    kp_mask rows;
    kp_mask_fill(&rows, batch->count);
    return keep_rows(context, worker, batch, &rows, error);
}

static kp_status read_rows(reading *current, const kp_row_set *rows, kp_error *error) {
    static const char doing[] = "Fetching examples from";
    kp_fetch *fetch = current->fetch;
    kp_progress *progress = &fetch->engine->progress;
    if (fetch->parts != NULL) {
        const kp_parts_read read = {doing, KP_FORM_DISPLAY, rows, .take = keep_rows,
                                    .context = current};
        return kp_task_input_read(fetch->parts, progress, read, error);
    }
    const kp_read read = {fetch->selections.items, fetch->selections.count, rows, keep_batch,
                          current};
    return kp_progress_read(progress, doing, fetch->source, &read, error);
}

static int order_rows(const void *a, const void *b) {
    return KP_ORDER(((const kp_fetched_row *)a)->id, ((const kp_fetched_row *)b)->id);
}

kp_status kp_fetch_read(kp_fetch *fetch, const kp_row_set *rows, kp_error *error) {
    kp_source *source = fetch->source;
    reading current = {fetch, kp_workers_alloc(source->setup.threads, sizeof(lane)), 0};
    KP_TRY_ALLOC(current.lanes, error);
    kp_status status = read_rows(&current, rows, error);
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

static kp_text cell_of(const kp_fetch *fetch, const kp_row *row, const kp_field *field) {
    return kp_fetch_cell(fetch, row->cells, field, KP_FORM_DISPLAY);
}

/* A remote row's id says nothing of where it is. */
static bool locate(const kp_fetch *fetch, kp_row *row) {
    kp_arena *arena = &fetch->engine->report->arena;
    const kp_remote *remote = fetch->source->remote;
    const kp_text file = cell_of(fetch, row, remote->file);
    const kp_text number = cell_of(fetch, row, remote->row);
    row->file = file.data != NULL ? file.data : row->file;
    row->row = number.data != NULL ? strtoull(number.data, NULL, 10) : 0;
    kp_locator *locators = KP_NEW(arena, kp_locator, remote->locators.count);
    row->locators = locators;
    for (; locators != NULL && row->locator_count < remote->locators.count; row->locator_count++) {
        const kp_field *field = remote->locators.items[row->locator_count];
        locators[row->locator_count] =
            (kp_locator){kp_arena_string(arena, field->name), cell_of(fetch, row, field)};
        if (locators[row->locator_count].name == NULL) {
            return false;
        }
    }
    return locators != NULL;
}

/* The report outlives the source, so it gets its own copy. NULL when out of memory. */
static const char *file_of(kp_fetch *fetch, size_t file) {
    if (fetch->files == NULL) {
        fetch->files = (const char **)calloc(fetch->source->file_count, sizeof *fetch->files);
    }
    if (fetch->files != NULL && fetch->files[file] == NULL) {
        fetch->files[file] =
            kp_arena_string(&fetch->engine->report->arena, fetch->source->files[file]);
    }
    return fetch->files != NULL ? fetch->files[file] : NULL;
}

bool kp_fetch_show(kp_fetch *fetch, kp_row_id id, kp_row *row) {
    const kp_fetched_row *found = kp_fetch_row(fetch, id);
    const kp_identity *identity = &fetch->source->identity;
    *row = (kp_row){.file = file_of(fetch, kp_row_file(id)),
                    .row = kp_row_in_file(id) + 1,
                    .line = found->line,
                    .cells = found->cells};
    if (row->file == NULL || (fetch->source->remote != NULL && !locate(fetch, row))) {
        return false;
    }
    const kp_text name = cell_of(fetch, row, identity->id);
    if (name.data != NULL) {
        row->focus_node = kp_focus_node(identity, name, cell_of(fetch, row, identity->space),
                                        &fetch->engine->report->arena);
    }
    return name.data == NULL || row->focus_node != NULL;
}

void kp_fetch_free(kp_fetch *fetch) {
    free((void *)fetch->files);
    free(fetch->rows.items);
    kp_selections_free(&fetch->selections);
}

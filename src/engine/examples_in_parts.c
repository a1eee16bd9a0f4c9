#include "engine/examples_in_parts.h"

#include "base/memory.h"

typedef struct widening {
    kp_fetch *fetch;
    const kp_row_set *rows;
    const kp_selection *wanted;
    atomic_size_t *sizes; /* in bytes, of the cells of each wanted column */
    size_t spare_bytes;
    kp_error cause; /* of the first column that is left out */
} widening;

typedef struct measuring {
    atomic_size_t *sizes;
    size_t count;
    kp_progress *progress;
} measuring;

static kp_status add_sizes(void *context, size_t worker, const kp_batch *batch, kp_error *error) {
    (void)worker;
    const measuring *part = context;
    for (size_t index = 0; index < part->count; index++) {
        const kp_column *column = &batch->columns[index];
        /* A cell is listed in its part, and again in its whole row. */
        size_t size = batch->count * 2 * sizeof(kp_text);
        for (size_t row = 0; row < batch->count; row++) {
            size += kp_column_is_null(column, row) ? 0 : column->texts[row].size;
        }
        part->sizes[index] += size;
    }
    return kp_progress_add(part->progress, 0, error);
}

static bool is_survivable(kp_status status) {
    return status == KP_ERROR_DATA || status == KP_ERROR_MEMORY;
}

static void leave_out(widening *job, const kp_error *cause) {
    if (job->cause.status == KP_OK) {
        job->cause = *cause;
    }
}

/* Both have the same rows, in order. Each row of the whole has space for all columns. */
static bool append(kp_fetch *whole, const kp_fetch *part) {
    for (size_t row = 0; row < whole->rows.count; row++) {
        memcpy((kp_text *)whole->rows.items[row].cells + whole->selections.count,
               part->rows.items[row].cells, part->selections.count * sizeof(kp_text));
    }
    bool is_added = true;
    for (size_t index = 0; is_added && index < part->selections.count; index++) {
        is_added = kp_fetch_select(whole, part->selections.items[index].field, KP_FORM_DISPLAY);
    }
    return is_added;
}

static kp_status fetch_what_fits(widening *job, size_t first, size_t count, kp_fetch *part,
                                 kp_error *error) {
    for (size_t index = first; index < first + count; index++) {
        if (job->sizes[index] > job->spare_bytes) {
            (void)KP_FAIL_LIMIT(error, "showing so much", ", or show fewer rows");
            leave_out(job, error);
            continue;
        }
        job->spare_bytes -= job->sizes[index];
        KP_TRY_ALLOC(kp_fetch_select(part, job->wanted[index].field, KP_FORM_DISPLAY), error);
    }
    return part->selections.count > 0 ? kp_fetch_read(part, job->rows, error) : KP_OK;
}

/* Measures before it keeps anything, so that all parts together stay within the limit. A part that
 * can't be read is halved. */
static kp_status add_part(widening *job, size_t first, size_t count, kp_error *error) {
    kp_source *source = job->fetch->source;
    kp_fetch part = {.engine = job->fetch->engine, .source = source};
    measuring sizes = {job->sizes + first, count, &part.engine->progress};
    memset(sizes.sizes, 0, count * sizeof *sizes.sizes);
    const kp_read read = {job->wanted + first, count, job->rows, add_sizes, &sizes};
    const size_t spare_bytes = job->spare_bytes;
    kp_status status = source->methods->read(source, &read, error);
    if (status == KP_OK) {
        status = fetch_what_fits(job, first, count, &part, error);
    }
    if (status == KP_OK && part.selections.count > 0 && !append(job->fetch, &part)) {
        kp_fetch_free(&part);
        return KP_FAIL_MEMORY(error);
    }
    kp_fetch_free(&part);
    if (!is_survivable(status)) {
        return status;
    }
    job->spare_bytes = spare_bytes;
    if (count == 1) {
        leave_out(job, error);
        return KP_OK;
    }
    KP_TRY(add_part(job, first, count / 2, error));
    return add_part(job, first + count / 2, count - count / 2, error);
}

/* Makes space in each row for `more` cells, unless that alone would break the limit. */
static kp_status widen_rows(widening *job, size_t more, bool *fits, kp_error *error) {
    kp_fetch *fetch = job->fetch;
    const size_t width = fetch->selections.count;
    size_t held = 0;
    for (size_t row = 0; row < fetch->rows.count; row++) {
        held += 2 * (sizeof(kp_fetched_row) + sizeof(kp_row) + width * sizeof(kp_text));
        for (size_t index = 0; index < width; index++) {
            held += fetch->rows.items[row].cells[index].size;
        }
    }
    const size_t limit = kp_memory_for_reading(fetch->source->setup.memory_limit);
    *fits = held + fetch->rows.count * more * sizeof(kp_text) < limit;
    if (!*fits) {
        (void)KP_FAIL_LIMIT(&job->cause, "showing so much", ", or show fewer rows");
        return KP_OK;
    }
    job->spare_bytes = limit - held;
    for (size_t row = 0; row < fetch->rows.count; row++) {
        const kp_text **cells = &fetch->rows.items[row].cells;
        *cells = KP_COPY(&fetch->engine->report->arena, *cells, width, more);
        KP_TRY_ALLOC(*cells, error);
    }
    return KP_OK;
}

static kp_status add_parts(widening *job, size_t count, kp_error *error) {
    kp_innermost(job->fetch->source)->is_frugal = true;
    const kp_status status = add_part(job, 0, count, error);
    kp_innermost(job->fetch->source)->is_frugal = false;
    return status;
}

static bool is_selected(const kp_selections *selections, const kp_field *field) {
    return kp_selections_find(selections, (kp_selection){field, KP_FORM_DISPLAY}) != KP_NOT_INDEXED;
}

static bool select_columns_first(kp_fetch *fetch, const kp_selections *before,
                                 size_t *column_count) {
    const kp_source *source = fetch->source;
    bool is_added = true;
    for (size_t index = 0; is_added && index < source->column_count; index++) {
        const kp_field *column = source->columns[index];
        is_added = !is_selected(before, column) || kp_fetch_select(fetch, column, KP_FORM_DISPLAY);
    }
    *column_count = fetch->selections.count;
    for (size_t index = 0; is_added && index < before->count; index++) {
        is_added = kp_fetch_select(fetch, before->items[index].field, KP_FORM_DISPLAY);
    }
    return is_added;
}

static bool put_columns_first(kp_fetch *fetch, size_t *column_count) {
    kp_selections before = fetch->selections;
    fetch->selections = (kp_selections){0};
    kp_text *cells = KP_NEW(&fetch->source->arena, kp_text, before.count);
    const bool is_ordered = cells != NULL && select_columns_first(fetch, &before, column_count);
    for (size_t row = 0; is_ordered && row < fetch->rows.count; row++) {
        kp_text *own = (kp_text *)fetch->rows.items[row].cells;
        memcpy(cells, own, before.count * sizeof *cells);
        for (size_t place = 0; place < before.count; place++) {
            own[place] = cells[kp_selections_find(&before, fetch->selections.items[place])];
        }
    }
    kp_selections_free(&before);
    return is_ordered;
}

kp_status kp_examples_add_columns(kp_fetch *fetch, const kp_row_set *rows, size_t *column_count,
                                  kp_error *error) {
    kp_source *source = fetch->source;
    kp_selection *wanted = KP_NEW(&source->arena, kp_selection, source->column_count);
    widening job = {.fetch = fetch,
                    .rows = rows,
                    .wanted = wanted,
                    .sizes = KP_NEW(&source->arena, atomic_size_t, source->column_count)};
    KP_TRY_ALLOC(wanted && job.sizes, error);
    size_t count = 0;
    for (size_t column = 0; column < source->column_count; column++) {
        if (!is_selected(&fetch->selections, source->columns[column])) {
            wanted[count++] = (kp_selection){source->columns[column], KP_FORM_DISPLAY};
        }
    }
    bool fits = false;
    KP_TRY(count > 0 ? widen_rows(&job, count, &fits, error) : KP_OK);
    KP_TRY(fits ? add_parts(&job, count, error) : KP_OK);
    KP_TRY_ALLOC(job.cause.status == KP_OK ||
                     kp_notes_add(source->setup.warnings,
                                  "examples leave out some fields, in which rows may differ: %s",
                                  job.cause.message),
                 error);
    KP_TRY_ALLOC(put_columns_first(fetch, column_count), error);
    return KP_OK;
}

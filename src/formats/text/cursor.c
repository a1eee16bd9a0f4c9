/* Claiming chunks, and handing their rows out as batches.
 *
 * kp_text_cursor_next gives the next rows of the chunk in hand, and loads another when those run
 * out. A chunk that fails still gives its rows before the fault.
 *
 * Invariants:
 * - A chunk that is claimed is loaded in the same call, since later chunks wait for its turn.
 * - A batch lies within one chunk, and so within one file. Its cells point into the window.
 * - Quoting is undone in place, so a column is cut only once for a batch; see `first_use`.
 *
 * Threading: a cursor shares only the scan's counters, its failure and its list of cursors. */
#include "base/workers.h"
#include "formats/text/csv_cells.h"
#include "formats/text/scan.h"
#include "formats/text/sheet_cells.h"

/* A close look at a cell goes through its whole row. */
enum { MOST_COLUMNS_LOOKED_AT = 16 };

/* Only rows that leave out their empty cells can put more in a chunk. */
enum { MOST_CELLS = 1 << 19 };

void kp_text_cursor_free(kp_text_cursor *cursor) {
    kp_window_free(&cursor->window);
    kp_arena_free(&cursor->bookmarks);
    kp_arena_free(&cursor->dictionaries);
    free(cursor->groups.items);
    free(cursor->ids.items);
    free(cursor->lines.items);
    free(cursor->columns);
    free(cursor->odd_cells);
    free(cursor->cells.texts);
    free(cursor->cells.valid);
    free(cursor);
}

kp_text_cursor *kp_text_scan_cursor(kp_text_scan *scan) {
    kp_text_cursor *cursor = kp_workers_alloc(1, sizeof *cursor);
    if (cursor == NULL) {
        return NULL;
    }
    cursor->scan = scan;
    cursor->window.tuning = &scan->table->tuning;
    cursor->overlap = scan->table->tuning.overlap;
    cursor->columns = kp_workers_alloc(scan->column_count, sizeof *cursor->columns);
    /* Not cleared: a wide table has few rows in a chunk, and leaves most of this untouched. */
    const size_t count = KP_MAX(scan->column_count, 1);
    cursor->cells.texts = reallocarray(NULL, count, KP_BATCH_ROWS * sizeof(kp_text));
    cursor->cells.valid = reallocarray(NULL, count, sizeof(kp_mask));
    cursor->odd_cells = calloc(count, sizeof *cursor->odd_cells);
    if (cursor->columns == NULL || cursor->odd_cells == NULL || cursor->cells.texts == NULL ||
        cursor->cells.valid == NULL) {
        kp_text_cursor_free(cursor);
        return NULL;
    }
    pthread_mutex_lock(&scan->lock);
    cursor->older = scan->cursors;
    scan->cursors = cursor;
    pthread_mutex_unlock(&scan->lock);
    return cursor;
}

/* False when there is none left to load. */
static bool load_next_chunk(kp_text_cursor *cursor) {
    kp_text_scan *scan = cursor->scan;
    size_t chunk = scan->next_chunk;
    while (!atomic_compare_exchange_weak(&scan->next_chunk, &chunk,
                                         kp_text_scan_chunk_from(scan, chunk + 1))) {
    }
    if (chunk >= scan->table->chunk_count || chunk > scan->failed_chunk) {
        return false;
    }
    cursor->file = kp_text_table_file_of(scan->table, chunk);
    cursor->batch_end = 0;
    kp_error error;
    const kp_status status = scan->rows != NULL ? kp_text_cursor_load_chosen(cursor, chunk, &error)
                                                : kp_text_cursor_load_all(cursor, chunk, &error);
    if (status != KP_OK) {
        kp_text_scan_fail(scan, chunk, &error);
    }
    return true;
}

/* A sheet's cells may come from elsewhere than its text. */
static bool is_ascii(const kp_text_window *window) {
    return window->file->sheet == NULL && window->split.structure.non_ascii.count == 0;
}

static kp_column json_column(const kp_text_window *window, const kp_split_row *rows, size_t count,
                             const kp_column_cells *cells) {
    for (size_t i = 0; i < count; i++) {
        cells->texts[i] = (kp_text){window->passage + rows[i].start, rows[i].end - rows[i].start};
    }
    return (kp_column){.texts = cells->texts, .is_ascii = is_ascii(window)};
}

static void note_if_odd(kp_text_cursor *cursor, size_t index, size_t row, kp_text cell) {
    const kp_text_scan *scan = cursor->scan;
    const kp_text_window *window = &cursor->window;
    const kp_oddity oddity = kp_cell_oddity(
        &scan->table->sieve, window, &window->split.rows.items[cursor->batch_start + row], cell,
        kp_text_of(scan->table->columns.items[scan->columns[index]]));
    if (oddity != KP_ODDITY_COUNT && cursor->odd_cells[index][oddity].line == 0) {
        cursor->odd_cells[index][oddity] =
            (kp_odd_cell){cursor->file, kp_text_cursor_line(cursor, row)};
    }
}

/* Makes the texts that are empty or one of `null_values` NULL. Returns whether any is. */
static bool find_nulls(kp_text_cursor *cursor, size_t index, size_t count,
                       const kp_column_cells *cells) {
    const kp_text_table *table = cursor->scan->table;
    kp_text *const texts = cells->texts;
    for (size_t value = 0; value < table->source->container->null_value_count; value++) {
        for (size_t row = 0; row < count; row++) {
            if (kp_text_equal(texts[row], table->null_values[value])) {
                texts[row].size = 0;
            }
        }
    }
    memset(cells->valid, 0xff, (count + 63) / 64 * sizeof *cells->valid);
    kp_cell_sieve sieve;
    const bool looks_closely = cursor->scan->rows == NULL && index < MOST_COLUMNS_LOOKED_AT;
    if (looks_closely) {
        kp_cell_sieve_open(&sieve, &table->sieve);
    }
    bool any = false;
    for (size_t row = 0; row < count; row++) {
        row = kp_next_odd_cell(looks_closely ? &sieve : &table->sieve, texts, row, count);
        if (row == count) {
            break;
        }
        if (texts[row].size == 0) {
            texts[row].data = NULL;
            cells->valid[row / 64] &= ~((uint64_t)1 << row % 64);
            any = true;
        } else if (cursor->scan->rows == NULL) {
            note_if_odd(cursor, index, row, texts[row]);
            if (looks_closely) {
                kp_cell_sieve_pass(&sieve, &table->sieve, texts[row]);
            }
        }
    }
    return any;
}

/* A merge that starts above the rows is part of the header. */
static void fill_merged(const kp_text_cursor *cursor, size_t position, bool as_serials,
                        size_t count, kp_text *texts) {
    const kp_text_file *file = cursor->window.file;
    const uint32_t column = file->sheet->columns[position].index;
    for (size_t row = 0; row < count; row++) {
        const uint64_t line = kp_text_cursor_line(cursor, row);
        const size_t before = kp_merges_before(file->sheet, column, line);
        const kp_sheet_merge *merge = before > 0 ? &file->sheet->merges[before - 1] : NULL;
        if (merge != NULL && merge->column == column && merge->last_row >= line &&
            merge->first_row >= file->first_line) {
            texts[row] = as_serials ? merge->serial : merge->text;
        }
    }
}

static kp_column csv_column(kp_text_cursor *cursor, size_t index, const kp_split_row *rows,
                            size_t count, const kp_column_cells *cells) {
    const kp_text_scan *scan = cursor->scan;
    const uint32_t position =
        kp_column_position(&scan->table->files[cursor->file], scan->columns[index]);
    if (position == KP_ABSENT) {
        memset(cells->texts, 0, count * sizeof *cells->texts);
        memset(cells->valid, 0, (count + 63) / 64 * sizeof *cells->valid);
    } else if (cursor->window.file->sheet != NULL) {
        const unsigned readings = scan->table->source->container->readings;
        const bool as_serials =
            (readings & KP_READING_SERIALS) != 0 && scan->table->mixes_dates[scan->columns[index]];
        kp_sheet_take_cells(&cursor->window, rows, count, position, as_serials, cells->texts);
        if ((readings & KP_READING_MERGES) != 0) {
            fill_merged(cursor, position, as_serials, count, cells->texts);
        }
    } else {
        kp_csv_take_cells(&cursor->window, rows, count, position, cells->texts);
    }
    const bool has_nulls = position == KP_ABSENT || find_nulls(cursor, index, count, cells);
    kp_column column = {.texts = cells->texts,
                        .valid = has_nulls ? cells->valid : NULL,
                        .is_ascii = is_ascii(&cursor->window)};
    if (cursor->window.file->sheet != NULL && cursor->window.file->sheet->kept_count > 0) {
        kp_sheet_add_codes(&column, count, &cursor->dictionaries);
    }
    return column;
}

static void fill_columns(kp_text_cursor *cursor, size_t count) {
    const kp_text_scan *scan = cursor->scan;
    const kp_split_row *rows = cursor->window.split.rows.items + cursor->batch_start;
    kp_arena_reset(&cursor->dictionaries);
    for (size_t i = 0; i < scan->column_count; i++) {
        /* Side by side, or each column of a wide table would touch pages of its own. */
        const kp_column_cells *cells = &(kp_column_cells){
            cursor->cells.texts + i * count, cursor->cells.valid + i * ((count + 63) / 64)};
        const size_t first_use = scan->first_use[scan->columns[i]];
        if (first_use < i) {
            cursor->columns[i] = cursor->columns[first_use];
        } else if (scan->table->is_csv) {
            cursor->columns[i] = csv_column(cursor, i, rows, count, cells);
        } else {
            cursor->columns[i] = json_column(&cursor->window, rows, count, cells);
        }
    }
}

void kp_text_cursor_next(kp_text_cursor *cursor, kp_batch *batch) {
    const kp_split *split = &cursor->window.split;
    *batch = (kp_batch){.columns = cursor->columns};
    while (cursor->batch_end == split->rows.count) {
        if (!load_next_chunk(cursor)) {
            return;
        }
    }
    const size_t first = cursor->batch_end;
    const size_t most = KP_MAX(MOST_CELLS / KP_MAX(cursor->scan->column_count, 1), 1);
    batch->count = KP_MIN(split->rows.count - first, KP_MIN(most, (size_t)KP_BATCH_ROWS));
    batch->share = cursor->row_share * (double)batch->count;
    cursor->batch_start = first;
    cursor->batch_end = first + batch->count;
    if (cursor->scan->rows != NULL) {
        const kp_row_id *ids = cursor->ids.items + first;
        batch->rows = ids[batch->count - 1] - ids[0] >= batch->count ? ids : NULL;
        batch->lines = cursor->lines.items + first;
        batch->first_row = ids[0];
    } else {
        batch->first_row = kp_row_id_of(cursor->file, cursor->start.row + first);
    }
    fill_columns(cursor, batch->count);
}

kp_json_stops kp_text_cursor_stops(const kp_text_cursor *cursor) {
    return (kp_json_stops){cursor->window.passage, cursor->window.split.structure.stops.items};
}

uint64_t kp_text_cursor_line(const kp_text_cursor *cursor, size_t index) {
    const size_t row = cursor->batch_start + index;
    return cursor->scan->rows != NULL
               ? cursor->lines.items[row]
               : cursor->start.line + cursor->window.split.rows.items[row].line;
}

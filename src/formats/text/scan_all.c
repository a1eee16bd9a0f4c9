/* Loading chunks in parallel, when nobody knows yet where their records start.
 *
 * A line break may be inside quotes, so a chunk's first record can only be found for certain by
 * reading all that comes before it. Each cursor therefore guesses, and splits its chunk on that
 * guess. Then it waits for its turn, when `reached` tells where the chunk before really ended. If
 * the guess was wrong, it splits again. It moves `reached` on, and passes the turn.
 *
 * Invariants:
 * - No row is handed out and no fault is reported on a guess, so rows, lines and the first error
 *   are those of a serial read.
 * - A guess reads no further than the chunk and its overlap, whatever quote it believes to be open.
 * - The turn never passes a chunk that failed. */
#include "formats/text/scan.h"

#include <sched.h>

enum {
    LOOK_BACK = 64, /* what a guess may see before its chunk */
    YIELDS = 200,   /* a turn mostly comes sooner than a sleeping thread would wake */
};

#define NO_GUESS UINT64_MAX

typedef struct extent {
    const kp_text_file *file;
    uint64_t begin;
    uint64_t end;
} extent;

static extent extent_of(const kp_text_table *table, size_t file_index, size_t chunk) {
    const kp_table_file *file = &table->files[file_index];
    const size_t size = table->tuning.chunk_size;
    const uint64_t begin = file->text.rows_begin + (uint64_t)(chunk - file->first_chunk) * size;
    return (extent){&file->text, begin, KP_MIN(begin + size, file->text.rows_end)};
}

static kp_status read_and_guess(kp_text_cursor *cursor, extent chunk, uint64_t *guess,
                                kp_error *error) {
    kp_text_window *window = &cursor->window;
    const uint64_t behind = KP_MIN(chunk.begin - chunk.file->rows_begin, (uint64_t)LOOK_BACK);
    kp_window_move(window, chunk.file, chunk.begin - behind);
    KP_TRY(kp_window_extend(window, chunk.end + cursor->overlap, error));
    *guess = window->begin;
    if (behind > 0) {
        const kp_text text = {window->bytes.data, chunk.end - window->begin};
        *guess += kp_split_guess_start(&window->split, window->tuning->isa, &chunk.file->dialect,
                                       text, behind);
    }
    if (*guess == chunk.end) {
        *guess = NO_GUESS;
        return KP_OK;
    }
    return kp_window_split(window, *guess, chunk.end, error);
}

/* False when an earlier chunk failed, so that the turn will never come. */
static bool await_turn(kp_text_scan *scan, size_t chunk) {
    for (size_t yields = 0; yields < YIELDS && scan->turn != chunk; yields++) {
        sched_yield();
    }
    if (scan->turn != chunk) {
        pthread_mutex_lock(&scan->lock);
        while (scan->turn != chunk && scan->failed_chunk > chunk) {
            pthread_cond_wait(&scan->turn_passed, &scan->lock);
        }
        pthread_mutex_unlock(&scan->lock);
    }
    return scan->turn == chunk;
}

static void pass_turn(kp_text_scan *scan) {
    pthread_mutex_lock(&scan->lock);
    scan->turn = kp_text_scan_chunk_from(scan, scan->turn + 1);
    pthread_cond_broadcast(&scan->turn_passed);
    pthread_mutex_unlock(&scan->lock);
}

static void add_tally(kp_line_tally *total, kp_line_tally part, uint64_t first_line) {
    if (total->count == 0) {
        total->first_line = first_line + part.first_line;
    }
    total->count += part.count;
}

/* In the cursor's turn: makes its split the true one, and moves `reached` past it. Sets
 * `row_count` once the rows can be trusted. */
static kp_status settle(kp_text_cursor *cursor, extent chunk, uint64_t guess, size_t *row_count,
                        kp_error *error) {
    kp_text_scan *scan = cursor->scan;
    kp_text_window *window = &cursor->window;
    const kp_split *split = &window->split;
    if (chunk.begin == chunk.file->rows_begin) {
        scan->reached = (kp_place){.offset = chunk.begin, .line = chunk.file->first_line};
    }
    const kp_place start = scan->reached;
    cursor->start = start;
    if (start.offset >= chunk.end) { /* a long row covers the whole chunk */
        return KP_OK;
    }
    if (start.offset != guess) {
        KP_TRY(kp_window_split(window, start.offset, chunk.end, error));
    }
    if (split->stop == KP_STOP_NEEDS_MORE) { /* others wait for this, so make it rare */
        cursor->overlap = KP_MIN(cursor->overlap * 4, window->tuning->chunk_size);
        KP_TRY(kp_window_finish(window, start.offset, chunk.end, error));
    }
    *row_count = split->rows.count;
    KP_TRY(kp_window_fault(window, start.line, error));

    scan->reached = (kp_place){.offset = KP_MIN(start.offset + split->size, chunk.file->rows_end),
                               .row = start.row + split->rows.count,
                               .line = start.line + split->lines};
    kp_file_totals *totals = &scan->totals[cursor->file];
    totals->rows = scan->reached.row;
    for (size_t kind = 0; kind < KP_ODD_LINE_COUNT; kind++) {
        add_tally(&totals->odd_lines[kind], split->odd_lines[kind], start.line);
    }
    return KP_OK;
}

static kp_status map_rows(kp_text_cursor *cursor, uint32_t size, kp_chunk_map *map,
                          kp_error *error) {
    const kp_split *split = &cursor->window.split;
    const size_t count = (split->rows.count + KP_GROUP_ROWS - 1) / KP_GROUP_ROWS;
    kp_bookmark *groups = KP_NEW(&cursor->bookmarks, kp_bookmark, count);
    KP_TRY_ALLOC(groups, error);
    for (size_t group = 0; group < count; group++) {
        const kp_split_row *row = &split->rows.items[group * KP_GROUP_ROWS];
        groups[group] = (kp_bookmark){row->start, row->line};
    }
    *map = (kp_chunk_map){cursor->start, size, (uint32_t)split->rows.count, groups};
    return KP_OK;
}

kp_status kp_text_cursor_load_all(kp_text_cursor *cursor, size_t chunk, kp_error *error) {
    kp_text_scan *scan = cursor->scan;
    const extent bounds = extent_of(scan->table, cursor->file, chunk);
    uint64_t guess = NO_GUESS;
    size_t row_count = 0;
    kp_status status = read_and_guess(cursor, bounds, &guess, error);
    const bool has_turn = status == KP_OK && await_turn(scan, chunk);
    if (has_turn) {
        status = settle(cursor, bounds, guess, &row_count, error);
    }
    cursor->window.split.rows.count = row_count;
    if (!has_turn || status != KP_OK) {
        return status;
    }
    const uint32_t size = (uint32_t)(scan->reached.offset - cursor->start.offset);
    pass_turn(scan);
    if (row_count == 0) {
        return KP_OK;
    }
    cursor->row_share = (double)size / (double)scan->table->size / (double)row_count;
    return scan->map.chunks != NULL ? map_rows(cursor, size, &scan->map.chunks[chunk], error)
                                    : KP_OK;
}

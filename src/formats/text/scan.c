/* The beginning and the end of a scan.
 *
 * Cursors collect what they learn in the scan or in themselves. kp_text_scan_end, which runs when
 * all have stopped, publishes it: the row map, `file_rows`, warnings and doubts. Only a scan that
 * has loaded every chunk publishes, and a later one must count the same rows, or the file changed.
 */
#include "formats/text/scan.h"

#include "formats/text/doubts.h"
#include "formats/text/sheet_doubts.h"
#include "source/files.h"

#include <inttypes.h>

static void free_scan(kp_text_scan *scan) {
    while (scan->cursors != NULL) {
        kp_text_cursor *cursor = scan->cursors;
        scan->cursors = cursor->older;
        kp_text_cursor_free(cursor);
    }
    kp_row_map_free(&scan->map);
    free(scan->totals);
    free(scan->columns);
    free(scan->first_use);
    pthread_cond_destroy(&scan->turn_passed);
    pthread_mutex_destroy(&scan->lock);
    free(scan);
}

static size_t end_of_chunks(const kp_text_table *table, size_t file) {
    return file + 1 < table->file_count ? table->files[file + 1].first_chunk : table->chunk_count;
}

static bool takes_file(const kp_text_scan *scan, size_t file) {
    return scan->only_files == NULL || scan->only_files[file];
}

size_t kp_text_scan_chunk_from(const kp_text_scan *scan, size_t chunk) {
    const kp_text_table *table = scan->table;
    while (scan->only_files != NULL && chunk < table->chunk_count &&
           !takes_file(scan, kp_text_table_file_of(table, chunk))) {
        chunk = end_of_chunks(table, kp_text_table_file_of(table, chunk));
    }
    return chunk;
}

bool kp_text_table_lacks_map(kp_text_table *table, const kp_row_set *rows, bool *lacks) {
    bool lacks_any = false;
    pthread_mutex_lock(&table->lock);
    for (size_t file = 0; file < table->file_count; file++) {
        const bool is_lacking =
            !table->files[file].is_mapped &&
            (rows == NULL ||
             kp_row_set_next(rows, kp_row_id_of(file, 0), kp_row_id_of(file + 1, 0)) != KP_NO_ROW);
        lacks_any |= is_lacking;
        if (lacks != NULL) {
            lacks[file] = is_lacking;
        }
    }
    pthread_mutex_unlock(&table->lock);
    return lacks_any;
}

kp_status kp_text_scan_begin(kp_text_table *table, const size_t *columns, size_t column_count,
                             const kp_row_set *rows, kp_text_scan **scan, kp_error *error) {
    *scan = NULL;
    const bool is_mapped = !kp_text_table_lacks_map(table, rows, NULL);
    if (rows != NULL && !is_mapped) {
        return KP_FAIL(error, KP_ERROR_USAGE, "rows can't be chosen before all have been read");
    }

    kp_text_scan *made = malloc(sizeof *made);
    KP_TRY_ALLOC(made, error);
    *made = (kp_text_scan){
        .table = table,
        .columns = calloc(column_count + 1, sizeof *columns),
        .first_use = calloc(table->columns.count + 1, sizeof *columns),
        .column_count = column_count,
        .rows = rows,
        .only_files = rows == NULL ? table->source->only_files : NULL,
        .chosen_count = rows != NULL ? kp_row_set_count(rows) : 0,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .failed_chunk = SIZE_MAX,
        .turn_passed = PTHREAD_COND_INITIALIZER,
        .totals = calloc(table->file_count + 1, sizeof(kp_file_totals)),
        .map.chunks = is_mapped ? NULL : calloc(table->chunk_count + 1, sizeof(kp_chunk_map)),
    };
    if (made->columns == NULL || made->first_use == NULL || made->totals == NULL ||
        (!is_mapped && made->map.chunks == NULL)) {
        free_scan(made);
        return KP_FAIL_MEMORY(error);
    }
    for (size_t i = column_count; i-- > 0;) {
        made->columns[i] = columns[i];
        made->first_use[columns[i]] = i;
    }
    /* With no map, no row has been chosen. */
    made->next_chunk = made->turn = rows != NULL && table->map.chunks == NULL
                                        ? table->chunk_count
                                        : kp_text_scan_chunk_from(made, 0);
    *scan = made;
    return KP_OK;
}

void kp_text_scan_fail(kp_text_scan *scan, size_t chunk, const kp_error *error) {
    pthread_mutex_lock(&scan->lock);
    if (chunk < scan->failed_chunk) {
        scan->failed_chunk = chunk;
        scan->failure = *error;
    }
    pthread_cond_broadcast(&scan->turn_passed);
    pthread_mutex_unlock(&scan->lock);
}

/* Odd lines of one kind, in all files. */
typedef struct finding {
    uint64_t count;
    kp_file_line first;
} finding;

static void gather(finding *found, kp_line_tally tally, const kp_text_file *file) {
    if (found->count == 0) {
        found->first = (kp_file_line){file->input.name, tally.first_line};
    }
    found->count += tally.count;
}

static bool warn(kp_notes *warnings, finding found, const char *what) {
    char others[64] = "";
    if (found.count > 1) {
        (void)snprintf(others, sizeof others, " (%" PRIu64 " such lines in all)", found.count);
    }
    return found.count == 0 ||
           kp_notes_add(warnings,
                        "%s, line %" PRIu64 ": %s%s; --skip-empty-rows leaves such rows out",
                        found.first.file, found.first.line, what, others);
}

static kp_status weigh_odd_lines(const kp_text_scan *scan, kp_error *error) {
    kp_source *source = scan->table->source;
    finding found[KP_ODD_LINE_COUNT] = {0};
    finding blank = {0};
    for (size_t index = 0; index < scan->table->file_count; index++) {
        const kp_text_file *file = &scan->table->files[index].text;
        for (size_t kind = 0; kind < KP_ODD_LINE_COUNT; kind++) {
            gather(kind == KP_LINE_EMPTY && file->dialect.width == 1 ? &blank : &found[kind],
                   scan->totals[index].odd_lines[kind], file);
        }
    }
    kp_notes *warnings = source->setup.warnings;
    KP_TRY_ALLOC(
        warn(warnings, found[KP_LINE_EMPTY], "a row of bare separators was read as all NULL") &&
            warn(warnings, blank, "a blank line in a file of one column was read as NULL"),
        error);
    if (found[KP_LINE_SPACES].count > 0) {
        KP_TRY(kp_doubt_blank_line(source, found[KP_LINE_SPACES].first, error));
    }
    if (found[KP_LINE_STRAY_QUOTE].count > 0) {
        return kp_doubt_quotes(source, KP_QUOTES_STRAY, found[KP_LINE_STRAY_QUOTE].first, error);
    }
    return found[KP_LINE_UNSURE_QUOTE].count > 0
               ? kp_doubt_quotes(source, KP_QUOTES_UNSURE, found[KP_LINE_UNSURE_QUOTE].first, error)
               : KP_OK;
}

static kp_status weigh_odd_cells(const kp_text_scan *scan, size_t index, kp_error *error) {
    const kp_text_table *table = scan->table;
    for (kp_oddity oddity = 0; oddity < KP_ODDITY_COUNT; oddity++) {
        kp_odd_cell first = {SIZE_MAX, 0};
        for (const kp_text_cursor *cursor = scan->cursors; cursor != NULL; cursor = cursor->older) {
            const kp_odd_cell own = cursor->odd_cells[index][oddity];
            if (own.line > 0 &&
                (own.file != first.file ? own.file < first.file : own.line < first.line)) {
                first = own;
            }
        }
        if (first.line > 0) {
            const kp_file_line place = {table->files[first.file].text.input.name, first.line};
            KP_TRY(kp_doubt_cell(table->source, oddity, table->columns.items[scan->columns[index]],
                                 place, error));
        }
    }
    return KP_OK;
}

static kp_status doubt_if_missing(const kp_text_scan *scan, size_t column, kp_error *error) {
    const kp_text_table *table = scan->table;
    for (size_t index = 0; index < table->file_count; index++) {
        const kp_table_file *file = &table->files[index];
        if (scan->totals[index].rows > 0 && kp_column_position(file, column) == KP_ABSENT) {
            return kp_doubt_missing_column(table->source, table->columns.items[column],
                                           file->text.input.name, error);
        }
    }
    return KP_OK;
}

static kp_status count_rows(const kp_text_scan *scan, kp_error *error) {
    const kp_text_table *table = scan->table;
    uint64_t *file_rows = table->source->file_rows;
    for (size_t index = 0; index < table->file_count; index++) {
        const bool is_counted = table->files[index].is_mapped || file_rows[index] > 0;
        if (takes_file(scan, index) && is_counted && file_rows[index] != scan->totals[index].rows) {
            return KP_FAIL_CHANGED(error, table->files[index].text.input.name);
        }
        file_rows[index] = takes_file(scan, index) ? scan->totals[index].rows : file_rows[index];
    }
    return KP_OK;
}

static void keep_map(kp_text_scan *scan) {
    kp_text_table *table = scan->table;
    const kp_chunk_map *made = scan->map.chunks;
    if (table->map.chunks == NULL) {
        table->map.chunks = scan->map.chunks;
        scan->map.chunks = NULL;
    }
    for (size_t index = 0; index < table->file_count; index++) {
        kp_table_file *file = &table->files[index];
        for (size_t chunk = file->first_chunk;
             !file->is_mapped && chunk < end_of_chunks(table, index); chunk++) {
            table->map.chunks[chunk] = made[chunk];
        }
        file->is_mapped |= takes_file(scan, index);
    }
    for (kp_text_cursor *cursor = scan->cursors; cursor != NULL; cursor = cursor->older) {
        kp_arena_adopt(&table->map.bookmarks, &cursor->bookmarks);
    }
}

/* Gives the table and the source what a scan of every row of its files has learnt. */
static kp_status publish(kp_text_scan *scan, kp_error *error) {
    const kp_text_table *table = scan->table;
    KP_TRY(count_rows(scan, error));
    if (scan->map.chunks != NULL) {
        keep_map(scan);
    }
    KP_TRY(weigh_odd_lines(scan, error));
    for (size_t i = 0; table->is_csv && i < scan->column_count; i++) {
        KP_TRY(doubt_if_missing(scan, scan->columns[i], error));
        KP_TRY(table->mixes_dates != NULL ? kp_sheets_doubt_column(table, scan->columns[i], error)
                                          : KP_OK);
        KP_TRY(weigh_odd_cells(scan, i, error));
    }
    return KP_OK;
}

kp_status kp_text_scan_end(kp_text_scan *scan, kp_error *error) {
    kp_text_table *table = scan->table;
    kp_status status = KP_OK;
    if (scan->failed_chunk != SIZE_MAX) {
        *error = scan->failure;
        status = error->status;
    } else if (scan->rows == NULL && scan->turn == table->chunk_count) {
        pthread_mutex_lock(&table->lock);
        status = publish(scan, error);
        pthread_mutex_unlock(&table->lock);
    }
    free_scan(scan);
    return status;
}

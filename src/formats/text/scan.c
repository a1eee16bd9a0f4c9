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

kp_status kp_text_scan_begin(kp_text_table *table, const size_t *columns, size_t column_count,
                             const kp_row_set *rows, kp_text_scan **scan, kp_error *error) {
    *scan = NULL;
    pthread_mutex_lock(&table->lock);
    const bool is_mapped = table->map.chunks != NULL;
    pthread_mutex_unlock(&table->lock);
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

/* Gives the table and the source what a scan of every row has learnt. */
static kp_status publish(kp_text_scan *scan, kp_error *error) {
    kp_text_table *table = scan->table;
    kp_source *source = table->source;
    const bool is_first = table->map.chunks == NULL;
    for (size_t index = 0; index < table->file_count; index++) {
        if (is_first) {
            source->file_rows[index] = scan->totals[index].rows;
        } else if (source->file_rows[index] != scan->totals[index].rows) {
            return KP_FAIL_CHANGED(error, table->files[index].text.input.name);
        }
    }
    if (is_first) {
        table->map = scan->map;
        scan->map = (kp_row_map){0};
        for (kp_text_cursor *cursor = scan->cursors; cursor != NULL; cursor = cursor->older) {
            kp_arena_adopt(&table->map.bookmarks, &cursor->bookmarks);
        }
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

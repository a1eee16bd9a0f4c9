/* The beginning and the end of a scan. */
#include "source/text/scan.h"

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
        .first_use = calloc(column_count + 1, sizeof *columns),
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
    for (size_t i = 0; i < column_count; i++) {
        made->columns[i] = columns[i];
        while (columns[made->first_use[i]] != columns[i]) {
            made->first_use[i]++;
        }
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
    const char *first_file;
    uint64_t first_line;
} finding;

static void gather(finding *found, kp_tally tally, const kp_text_file *file) {
    if (found->count == 0) {
        found->first_file = file->name;
        found->first_line = kp_text_file_line(file, tally.first_line);
    }
    found->count += tally.count;
}

static bool warn(kp_notes *warnings, finding found, const char *what, const char *remedy) {
    if (found.count <= 1) {
        return found.count == 0 || kp_notes_add(warnings, "%s, line %" PRIu64 ": %s; %s",
                                                found.first_file, found.first_line, what, remedy);
    }
    return kp_notes_add(warnings, "%s, line %" PRIu64 ": %s (%" PRIu64 " such lines in all); %s",
                        found.first_file, found.first_line, what, found.count, remedy);
}

static bool warn_of_odd_lines(const kp_text_scan *scan, kp_notes *warnings) {
    finding bare = {0};
    finding blank = {0};
    finding padded = {0};
    for (size_t index = 0; index < scan->table->file_count; index++) {
        const kp_text_file *file = &scan->table->files[index].text;
        gather(file->dialect.width == 1 ? &blank : &bare, scan->totals[index].empty_rows, file);
        gather(&padded, scan->totals[index].padded_lines, file);
    }
    const char *const skip = "--skip-empty-rows leaves such rows out";
    return warn(warnings, bare, "a row of bare separators was read as all NULL", skip) &&
           warn(warnings, blank, "a blank line in a file of one column was read as NULL", skip) &&
           warn(warnings, padded, "a line of spaces in a file of one column was skipped",
                "quote it if it is a value");
}

static bool warn_if_missing(const kp_text_scan *scan, size_t column, kp_notes *warnings) {
    const kp_text_table *table = scan->table;
    const char *first = NULL;
    size_t count = 0;
    for (size_t index = 0; index < table->file_count; index++) {
        const kp_table_file *file = &table->files[index];
        if (scan->totals[index].rows > 0 && kp_column_position(file, column) == KP_ABSENT &&
            count++ == 0) {
            first = file->text.name;
        }
    }
    const char *name = table->columns.items[column];
    if (count <= 1) {
        return count == 0 ||
               kp_notes_add(warnings, "the column '%s' is missing from %s, and is NULL there", name,
                            first);
    }
    return kp_notes_add(warnings,
                        "the column '%s' is missing from %zu files, such as %s, and is NULL there",
                        name, count, first);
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
            return KP_FAIL_CHANGED(error, table->files[index].text.name);
        }
    }
    if (is_first) {
        table->map = scan->map;
        scan->map = (kp_row_map){0};
        for (kp_text_cursor *cursor = scan->cursors; cursor != NULL; cursor = cursor->older) {
            kp_arena_adopt(&table->map.bookmarks, &cursor->bookmarks);
        }
    }
    KP_TRY_ALLOC(warn_of_odd_lines(scan, source->setup.warnings), error);
    for (size_t i = 0; table->is_csv && i < scan->column_count; i++) {
        KP_TRY_ALLOC(warn_if_missing(scan, scan->columns[i], source->setup.warnings), error);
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

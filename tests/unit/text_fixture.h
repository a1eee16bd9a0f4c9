/* A source over files in a scratch folder, which is the working directory while a test runs, and
 * a way to see a scan as one text. */
#ifndef KP_TESTS_TEXT_FIXTURE_H
#define KP_TESTS_TEXT_FIXTURE_H

#include "base/workers.h"
#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/json/unwrap.h"
#include "formats/text/tuning.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <unistd.h>

#include <cmocka.h>

enum { MOST_FILES = 1200, MOST_THREADS = 4, MOST_COLUMNS = 16 };

typedef struct fixture {
    char folder[32];
    const char *files[MOST_FILES];
    uint64_t file_rows[MOST_FILES];
    kp_container container;
    kp_source source;
    kp_notes warnings;
    kp_doubts doubts;
    kp_text_tuning tuning;
    kp_text_table *table;
    kp_error error;
} fixture;

/* Removes the files, and returns to the defaults. */
static inline void start_over(fixture *self) {
    if (self->source.methods != NULL) {
        self->source.methods->close(&self->source);
    }
    kp_text_table_close(self->table);
    for (size_t i = 0; i < self->source.file_count; i++) {
        unlink(self->files[i]);
    }
    kp_arena_free(&self->source.arena);
    kp_notes_free(&self->warnings);
    kp_doubts_free(&self->doubts);
    self->doubts = (kp_doubts){0};
    self->table = NULL;
    memset(self->file_rows, 0, sizeof self->file_rows);
    self->tuning = kp_text_default_tuning();
    self->container = (kp_container){.name = "data", .format = &kp_csv_format};
    self->source = (kp_source){
        .container = &self->container,
        .setup = {.threads = 2,
                  .temp_dir = ".",
                  .warnings = &self->warnings,
                  .doubts = &self->doubts},
        .files = self->files,
        .file_rows = self->file_rows,
    };
}

static inline int set_up(void **state) {
    fixture *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return -1;
    }
    *state = self;
    start_over(self);
    strcpy(self->folder, "/tmp/keyproof-test-XXXXXX");
    return mkdtemp(self->folder) != NULL ? chdir(self->folder) : -1;
}

/* Fails when a temporary file was left behind. */
static inline int tear_down(void **state) {
    fixture *self = *state;
    start_over(self);
    const int result = chdir("/") == 0 ? rmdir(self->folder) : -1;
    free(self);
    return result;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static inline void write_bytes(const char *path, kp_text content) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(content.data, 1, content.size, file), content.size);
    assert_int_equal(fclose(file), 0);
}

static inline void add_bytes(fixture *self, const char *name, kp_text content) {
    write_bytes(name, content);
    self->files[self->source.file_count++] = kp_arena_string(&self->source.arena, name);
}

static inline void add_file(fixture *self, const char *name, const char *content) {
    add_bytes(self, name, kp_text_of(content));
}

static inline void assert_mentions(const char *text, const char *part) {
    if (strstr(text, part) == NULL) {
        fail_msg("\"%s\" does not mention \"%s\"", text, part);
    }
}

static inline kp_status open_table(fixture *self) {
    const bool is_json = self->container.format == &kp_json_format;
    const kp_text_syntax syntax = {.is_json = is_json, .unwrap = is_json ? kp_json_unwrap : NULL};
    return kp_text_table_open_tuned(&self->source, syntax, self->tuning, &self->table,
                                    &self->error);
}

typedef struct seen_row {
    kp_row_id id;
    const char *text;
} seen_row;

typedef KP_VECTOR(seen_row) seen_rows;

typedef struct collector {
    kp_text_scan *scan;
    size_t width;
    kp_arena arenas[MOST_THREADS];
    seen_rows rows[MOST_THREADS];
} collector;

/* As "line:cell|cell", with ~ for NULL. */
static inline const char *show_row(collector *all, size_t worker, const kp_text_cursor *cursor,
                                   const kp_batch *batch, size_t row) {
    kp_buffer shown = {0};
    const uint64_t line = kp_text_cursor_line(cursor, row);
    kp_buffer_printf(&shown, "%" PRIu64 "%s", line,
                     batch->lines == NULL || batch->lines[row] == line ? "" : " (lines differ)");
    for (size_t i = 0; i < all->width; i++) {
        const kp_column *column = &batch->columns[i];
        const kp_text cell = kp_column_is_null(column, row) ? kp_text_of("~") : column->texts[row];
        kp_buffer_add(&shown, i == 0 ? ":" : "|");
        kp_buffer_append(&shown, cell.data, cell.size);
    }
    return kp_arena_take(&all->arenas[worker], &shown);
}

static inline kp_status collect(void *context, size_t worker, kp_error *error) {
    collector *all = context;
    kp_text_cursor *cursor = kp_text_scan_cursor(all->scan);
    KP_TRY_ALLOC(cursor, error);
    kp_batch batch;
    for (kp_text_cursor_next(cursor, &batch); batch.count > 0;
         kp_text_cursor_next(cursor, &batch)) {
        for (size_t row = 0; row < batch.count; row++) {
            const seen_row seen = {kp_batch_row(&batch, row),
                                   show_row(all, worker, cursor, &batch, row)};
            KP_TRY_ALLOC(seen.text != NULL && KP_PUSH(all->rows[worker], seen), error);
        }
    }
    return KP_OK;
}

/* Merges the workers' rows, and checks that their ids are the ones asked for. */
static inline const char *join_rows(fixture *self, collector *all, const kp_row_set *chosen) {
    kp_buffer joined = {0};
    size_t next[MOST_THREADS] = {0};
    for (kp_row_id expected = 0;; expected++) {
        const seen_row *first = NULL;
        size_t owner = 0;
        for (size_t worker = 0; worker < MOST_THREADS; worker++) {
            if (next[worker] < all->rows[worker].count &&
                (first == NULL || all->rows[worker].items[next[worker]].id < first->id)) {
                first = &all->rows[worker].items[next[worker]];
                owner = worker;
            }
        }
        if (first == NULL) {
            return kp_arena_take(&self->source.arena, &joined);
        }
        if (chosen != NULL) {
            expected = kp_row_set_next(chosen, expected, KP_NO_ROW);
        } else if (kp_row_file(first->id) > kp_row_file(expected)) {
            expected = kp_row_id_of(kp_row_file(first->id), 0);
        }
        assert_int_equal(first->id, expected);
        kp_buffer_printf(&joined, "%s;", first->text);
        next[owner]++;
    }
}

/* Every column of the rows that arrive, each row ended by a semicolon. Sets `self->error`. */
static inline const char *scan_rows(fixture *self, const kp_row_set *chosen) {
    collector all = {0};
    size_t columns[MOST_COLUMNS];
    all.width = kp_text_table_columns(self->table).count;
    assert_in_range(all.width, 1, MOST_COLUMNS);
    for (size_t i = 0; i < MOST_COLUMNS; i++) {
        columns[i] = i;
    }
    kp_error *error = &self->error;
    *error = (kp_error){0};
    assert_int_equal(kp_text_scan_begin(self->table, columns, all.width, chosen, &all.scan, error),
                     KP_OK);
    assert_int_equal(kp_workers_run(self->source.setup.threads, collect, &all, error), KP_OK);
    const kp_status status = kp_text_scan_end(all.scan, error);
    assert_int_equal(status, error->status);
    const char *joined = join_rows(self, &all, chosen);
    for (size_t worker = 0; worker < MOST_THREADS; worker++) {
        kp_arena_free(&all.arenas[worker]);
        free(all.rows[worker].items);
    }
    return joined;
}

#endif

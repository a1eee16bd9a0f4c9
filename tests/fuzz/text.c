/* For libFuzzer: reads any bytes as CSV or JSON, with options from the first two. Small chunks and
 * portable code must give the rows, or the error, that one chunk and the best instructions do.
 * The JSON parser gets the whole input too, with Jansson as a witness. */
#include "formats/csv/csv.h"
#include "formats/json/json.h"
#include "formats/json/paths.h"
#include "formats/json/spelling.h"
#include "formats/json/types.h"
#include "formats/json/unwrap.h"
#include "formats/json/values.h"
#include "formats/text/tuning.h"
#include "source/notation.h"
#include "target.h"

#include <jansson.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_COLUMNS = 8 };

/* The finder and the plain walk agree wherever there is no doubt. */
static void find_paths(kp_text record, kp_arena *arena) {
    const kp_json_path outer = {NULL, kp_text_of("id")};
    const kp_json_path inner = {&outer, kp_text_of("a")};
    kp_json_paths paths = {0};
    kp_json_finder finder = {0};
    const size_t step = kp_json_paths_add(&paths, &inner, true);
    (void)kp_json_paths_add(&paths, &(kp_json_path){&outer, kp_text_of("1")}, false);
    require(kp_json_find(&paths, record, &finder, arena) == KP_OK);
    kp_text value = {0};
    const kp_status status = kp_json_follow(record, &inner, arena, &value, &(kp_error){0});
    require(finder.has_doubt == (status != KP_OK));
    require(finder.has_doubt || kp_text_equal(value, finder.values[step]));
    kp_json_finder_free(&finder);
    kp_json_paths_free(&paths);
}

static void convert(kp_text value, kp_json_parser *parser) {
    kp_arena arena = {0};
    kp_buffer once = {0};
    kp_buffer twice = {0};
    kp_error error;
    kp_json_add_spelling(&once, value, false);
    require(kp_json_parse(parser, kp_buffer_text(&once)) == KP_OK);
    kp_json_add_spelling(&twice, kp_buffer_text(&once), false);
    require(kp_text_equal(kp_buffer_text(&once), kp_buffer_text(&twice)));
    kp_text key = value;
    require(kp_json_convert(&key, KP_JSON_KEY, KP_JSON_ROUNDED, &arena, &twice, &error) !=
            KP_ERROR_MEMORY);
    kp_json_shape shape = {0};
    kp_type type;
    require(kp_json_shape_add(&shape, value, &arena) && kp_json_shape_type(&shape, &arena, &type));
    require(kp_json_read_value(&type, value, &arena, &(kp_value){0}, &error) != KP_ERROR_MEMORY);
    find_paths(value, &arena);
    kp_json_shape_free(&shape);
    kp_buffer_free(&once);
    kp_buffer_free(&twice);
    kp_arena_free(&arena);
}

/* What Jansson takes is valid, and it takes what is exported as JSON. */
static void parse(kp_text text) {
    enum { FLAGS = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL };
    kp_json_parser parser = {0};
    json_t *witness = json_loadb(text.data, text.size, FLAGS, NULL);
    const bool is_valid = kp_json_parse(&parser, text) == KP_OK;
    /* Jansson overlooks a zero byte after a number or a word. */
    require(is_valid || witness == NULL || memchr(text.data, 0, text.size) != NULL);
    json_decref(witness);
    if (is_valid) {
        convert(kp_text_trim(text), &parser);
    }
    kp_json_parser_free(&parser);
    kp_buffer exported = {0};
    kp_json_put_typed(&exported, KP_NOTATION_JSON, text);
    witness = json_loadb(exported.data, exported.size, FLAGS, NULL);
    require(witness != NULL);
    json_decref(witness);
    kp_buffer_free(&exported);
}

static void note_rows(kp_text_cursor *cursor, size_t width, kp_buffer *seen) {
    kp_batch batch;
    for (kp_text_cursor_next(cursor, &batch); batch.count > 0;
         kp_text_cursor_next(cursor, &batch)) {
        for (size_t row = 0; row < batch.count; row++) {
            kp_buffer_printf(seen, "\n%zu", (size_t)kp_text_cursor_line(cursor, row));
            for (const kp_column *column = batch.columns; column < batch.columns + width;
                 column++) {
                kp_buffer_printf(seen, " %zu:", column->texts[row].size);
                kp_buffer_append(seen, column->texts[row].data, column->texts[row].size);
            }
        }
    }
}

static kp_buffer scan(const char *path, const kp_container *container, kp_text_tuning tuning) {
    static const size_t columns[MOST_COLUMNS] = {0, 1, 2, 3, 4, 5, 6, 7};
    kp_notes warnings = {0};
    kp_source source = {.container = container,
                        .setup = {1, "/tmp", &warnings, (const char *[]){"id"}, 1, 0},
                        .files = &path,
                        .file_rows = &(uint64_t){0},
                        .file_count = 1};
    kp_error error = {0};
    kp_buffer seen = {0};
    kp_text_table *table = NULL;
    const bool is_json = container->format == &kp_json_format;
    const kp_text_syntax syntax = {.is_json = is_json, .unwrap = is_json ? kp_json_unwrap : NULL};
    if (kp_text_table_open_tuned(&source, syntax, tuning, &table, &error) == KP_OK) {
        const size_t width = KP_MIN(kp_text_table_columns(table).count, (size_t)MOST_COLUMNS);
        kp_text_scan *reading = NULL;
        if (kp_text_scan_begin(table, columns, width, NULL, &reading, &error) == KP_OK) {
            note_rows(kp_text_scan_cursor(reading), width, &seen);
            error.status = kp_text_scan_end(reading, &error);
        }
    }
    kp_buffer_add(&seen, error.message);
    kp_text_table_close(table);
    kp_notes_free(&warnings);
    kp_arena_free(&source.arena);
    return seen;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2) {
        return 0;
    }
    const int descriptor = memfd_create("text", 0);
    if (write(descriptor, bytes + 2, size - 2) != (ssize_t)size - 2) {
        abort();
    }
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    const kp_container container = {.name = "text",
                                    .format = bytes[0] & 64 ? &kp_json_format : &kp_csv_format,
                                    .csv = {.escape = bytes[0] & 1 ? '\\' : 0,
                                            .no_quote = bytes[0] & 2,
                                            .no_header = bytes[0] & 4,
                                            .skip_empty_rows = bytes[0] & 8}};
    const kp_text text = {(const char *)bytes + 2, size - 2};
    if (container.format == &kp_json_format && kp_text_valid_prefix(text) == text.size) {
        parse(text);
    }
    const kp_text_tuning usual = kp_text_default_tuning();
    kp_buffer whole = scan(path, &container, usual);
    kp_buffer pieces = scan(path, &container,
                            (kp_text_tuning){KP_ISA_PORTABLE, bytes[1] % 32U + 1,
                                             bytes[1] / 32U + 1, usual.longest_row});
    if (!kp_text_equal(kp_buffer_text(&whole), kp_buffer_text(&pieces))) {
        (void)fprintf(stderr, "%s\n---\n%s\n", kp_buffer_string(&whole), kp_buffer_string(&pieces));
        abort();
    }
    kp_buffer_free(&whole);
    kp_buffer_free(&pieces);
    (void)close(descriptor);
    return 0;
}

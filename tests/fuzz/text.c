/* For libFuzzer: reads any bytes as CSV or JSON, with options from the first two. Small chunks and
 * portable code must give the rows, or the error, that one chunk and the best instructions do. */
#include "formats/text/tuning.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum { MOST_COLUMNS = 8 };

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
    if (kp_text_table_open_tuned(&source, container->format, tuning, &table, &error) == KP_OK) {
        size_t width = 0;
        (void)kp_text_table_columns(table, &width);
        width = KP_MIN(width, (size_t)MOST_COLUMNS);
        kp_text_scan *reading = NULL;
        if (kp_text_scan_begin(table, columns, width, NULL, &reading, &error) == KP_OK) {
            note_rows(kp_text_scan_cursor(reading), width, &seen);
            error.status = kp_text_scan_end(reading, &error);
        }
    }
    kp_buffer_add(&seen, error.message);
    kp_text_table_close(table);
    kp_notes_free(&warnings);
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
                                    .format = bytes[0] & 64 ? KP_INPUT_JSON : KP_INPUT_CSV,
                                    .csv = {.escape = bytes[0] & 1 ? '\\' : 0,
                                            .no_quote = bytes[0] & 2,
                                            .no_header = bytes[0] & 4,
                                            .skip_empty_rows = bytes[0] & 8}};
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

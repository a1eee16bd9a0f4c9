/* The text files of a source as one table of cells, read in parallel. Start here.
 *
 * A CSV table has the columns of all its files, matched by name. A cell is valid UTF-8 with its
 * quoting undone, and NULL when it is empty, one of `null_values`, or missing from its file.
 * A sheet is read as CSV is, from the text that sheet_lines.h describes.
 * A JSON table has one column: the text of each record, which is valid UTF-8 but not yet parsed.
 *
 * Opening takes each file through
 *     copies.c      in place, or copied to the spool if it is a stream, packed or not UTF-8
 *     prologue.c    its dialect, its header (header.c, title.c), and the bytes that hold its rows
 * and a scan takes each chunk of those bytes through
 *     window.c      into memory
 *     structure.c   the offsets of separators, line breaks and braces, by SIMD
 *     split.c       rows, checked against the grammar (split_csv.c, split_json.c)
 *     cursor.c      batches of cells (csv_cells.c)
 *
 * Call order: open; scan all rows; then scan all or chosen rows as often as needed; close. A scan
 * is begin, a cursor for each thread, next until it gives no rows, and end; read.h does all that.
 *
 * Invariant: the rows, their lines and the first error don't depend on the threads, the size of a
 * chunk or the instruction set. tests/fuzz/text.c and tests/unit/test_text_table.c hold it to that.
 *
 * Threading: a cursor waits for another only while that one is inside kp_text_cursor_next, so a
 * thread may stop asking at any time. */
#ifndef KP_FORMATS_TEXT_TABLE_H
#define KP_FORMATS_TEXT_TABLE_H

#include "formats/text/file.h"
#include "formats/text/sheet_writer.h"
#include "formats/text/structure.h"
#include "source/names.h"
#include "source/source.h"

typedef struct kp_text_table kp_text_table;
typedef struct kp_text_scan kp_text_scan;
typedef struct kp_text_cursor kp_text_cursor;

struct kp_text_window;

/* The values of a container's `records` that are no paths. */
#define KP_RECORDS_AT_TOP "."
#define KP_RECORDS_BY_COLUMN "*"

/* May replace the text of the table's files by copies in which the records are at the top. */
typedef kp_status (*kp_text_unwrap_fn)(kp_text_table *table, struct kp_text_window *window,
                                       kp_error *error);

/* Appends a file of the source to the store's spool, as sheet_lines.h describes. */
typedef kp_status (*kp_write_sheet_fn)(kp_source *source, size_t file, kp_sheet_store *store,
                                       const kp_sheet_lines **lines, kp_error *error);

/* A zeroed one is plain CSV. */
typedef struct kp_text_syntax {
    bool is_json;
    kp_text_unwrap_fn unwrap;
    kp_write_sheet_fn write_sheet;
} kp_text_syntax;

/* Reads the headers of `source->files`, and sets `text_table`, which borrows the source. */
KP_MUST_CHECK kp_status kp_text_table_open(kp_source *source, kp_text_syntax syntax,
                                           kp_error *error);

kp_names kp_text_table_columns(const kp_text_table *table);

/* A source method. */
bool kp_text_table_stamp(const kp_source *source, size_t file, kp_fields fields, kp_buffer *out);

/* Whether any file that has one of these rows, or any at all for NULL, has not been scanned whole.
 * `lacks` gets that of each file, unless it is NULL. */
bool kp_text_table_lacks_map(kp_text_table *table, const kp_row_set *rows, bool *lacks);

/* Accepts NULL. */
void kp_text_table_close(kp_text_table *table);

/* Starts to read these columns (maybe none, maybe one twice) of all rows, or of the chosen `rows`
 * once their files have been scanned whole. Several scans may be open at once. */
KP_MUST_CHECK kp_status kp_text_scan_begin(kp_text_table *table, const size_t *columns,
                                           size_t column_count, const kp_row_set *rows,
                                           kp_text_scan **scan, kp_error *error);

/* One for each thread; any thread may ask. The scan owns it. NULL when out of memory. */
kp_text_cursor *kp_text_scan_cursor(kp_text_scan *scan);

/* The next rows, with `texts` in each column; a count of 0 at the end, or at the scan's failure:
 * the rows before that all arrive, and each cursor's ascend. The cells stay valid until the
 * cursor's next call. */
void kp_text_cursor_next(kp_text_cursor *cursor, kp_batch *batch);

/* The line on which a row of the cursor's current batch starts, for an error message. */
uint64_t kp_text_cursor_line(const kp_text_cursor *cursor, size_t index);

/* For the records of a JSON table's current batch. */
kp_json_stops kp_text_cursor_stops(const kp_text_cursor *cursor);

/* Frees the scan once no cursor is in use, and returns its failure: the first in file order,
 * whatever the number of threads. If it read every row, it fills the source's `file_rows` and adds
 * the warnings and doubts. Stopping early is no failure. */
KP_MUST_CHECK kp_status kp_text_scan_end(kp_text_scan *scan, kp_error *error);

#endif

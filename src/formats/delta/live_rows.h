/* The data files of one version of a Delta table, and the rows that live in each.
 *
 * A deletion vector leaves gaps among a file's stored rows, but a source's row ids have none. So a
 * row's id counts the live rows before it, from a bitmap of two bits for each stored row that is
 * kept only for files with gaps. */
#ifndef KP_FORMATS_DELTA_LIVE_ROWS_H
#define KP_FORMATS_DELTA_LIVE_ROWS_H

#include "source/source.h"

#include <stdatomic.h>

typedef struct kp_live_word {
    _Atomic uint64_t bits;
    uint64_t before; /* live rows in earlier words */
} kp_live_word;

typedef struct kp_delta_file {
    kp_text name; /* as DuckDB gives it */
    uint64_t live;
    uint64_t stored;     /* up to the last live one */
    kp_live_word *words; /* NULL when there is no gap */
} kp_delta_file;

/* Those with a live row, by name. Free `items`, even after a failure. */
typedef KP_VECTOR(kp_delta_file) kp_delta_files;

/* `scan` is a FROM item with `filename` and `file_row_number`. Gives the source's database
 * kp_file(filename) and kp_live(filename, file_row_number): the file's place in `files` and the
 * row's among its live ones, or -1 for a stranger. */
KP_MUST_CHECK kp_status kp_delta_files_read(kp_source *source, const char *scan,
                                            kp_delta_files *files, kp_error *error);

/* The `file_row_number` of the file's live row. */
uint64_t kp_delta_stored_row(const kp_delta_file *file, uint64_t live_row);

#endif

/* The insides of a text table, its scans and their cursors.
 *
 * The rows of each file are cut into chunks of a fixed size, numbered through all files. A record
 * belongs to the chunk in which it starts. A cursor claims the next chunk, loads its rows into its
 * window (scan_all.c or scan_chosen.c), and hands them out as batches (cursor.c).
 *
 * Threading: a table is immutable once open, but for `map`, to which the first complete scan of a
 * file adds under `lock`. A cursor belongs to one thread at a time. */
#ifndef KP_FORMATS_TEXT_SCAN_H
#define KP_FORMATS_TEXT_SCAN_H

#include "formats/text/odd_cells.h"

#include <pthread.h>
#include <stdatomic.h>

#define KP_ABSENT UINT32_MAX

typedef struct kp_table_file {
    kp_text_file found;
    kp_text_file text; /* the same, or for JSON a copy of its records */
    size_t first_chunk;
    bool is_mapped; /* the table's `map` has its chunks */
    /* For each column that the table had when this file was added, its place in a row of the file,
     * or KP_ABSENT. */
    const uint32_t *positions;
    size_t position_count;
} kp_table_file;

static inline uint32_t kp_column_position(const kp_table_file *file, size_t column) {
    return column < file->position_count ? file->positions[column] : KP_ABSENT;
}

/* A place between two records of a file. */
typedef struct kp_place {
    uint64_t offset;
    uint64_t row;
    uint64_t line;
} kp_place;

/* A chunk's rows can be read back in groups of this many. */
enum { KP_GROUP_ROWS = 32 };

typedef struct kp_chosen_group {
    uint32_t index;  /* in its chunk */
    uint32_t chosen; /* a bit for each row */
} kp_chosen_group;

/* Where a group starts, counted from the start of its chunk. */
typedef struct kp_bookmark {
    uint32_t offset;
    uint32_t line;
} kp_bookmark;

typedef struct kp_chunk_map {
    kp_place start;
    uint32_t size;
    uint32_t rows;
    const kp_bookmark *groups;
} kp_chunk_map;

/* Where the rows are: a quarter of a byte for each. */
typedef struct kp_row_map {
    kp_chunk_map *chunks;
    kp_arena bookmarks;
} kp_row_map;

struct kp_text_table {
    kp_source *source;
    kp_text_tuning tuning;
    bool is_csv;
    kp_text_syntax syntax; /* or NULL */
    kp_spool spool;
    kp_arena arena;
    kp_sheet_store sheets;

    kp_table_file *files;
    size_t file_count;
    size_t chunk_count;
    uint64_t size; /* of the rows of all files */
    KP_VECTOR(const char *) columns;
    kp_name_index names;
    kp_cell_sieve sieve;
    const kp_text *null_values;
    bool *mixes_dates; /* by column, for sheets: it spells one number in more than one way */

    pthread_mutex_t lock;
    kp_row_map map;
};

typedef struct kp_file_totals {
    uint64_t rows;
    kp_line_tally odd_lines[KP_ODD_LINE_COUNT];
} kp_file_totals;

struct kp_text_scan {
    kp_text_table *table;
    size_t *columns;
    size_t *first_use; /* for each of the table's columns, its first index in `columns` */
    size_t column_count;
    const kp_row_set *rows;
    const bool *only_files; /* as a source's; or NULL */
    uint64_t chosen_count;
    atomic_size_t next_chunk;

    pthread_mutex_t lock; /* guards the cursor list, the failure, and changes of `turn` */
    kp_text_cursor *cursors;
    atomic_size_t failed_chunk; /* SIZE_MAX while none has */
    kp_error failure;

    /* For a scan of all rows. The cursor whose chunk is `turn` may use `reached` and `totals`. */
    atomic_size_t turn;
    pthread_cond_t turn_passed;
    kp_place reached;
    kp_file_totals *totals;
    kp_row_map map; /* stays empty when the table has mapped all its files */
};

/* Storage for the cells of a batch, or of one of its columns. */
typedef struct kp_column_cells {
    kp_text *texts;
    uint64_t *valid;
} kp_column_cells;

/* The first cell of its kind in a column. Zeroed when there is none. */
typedef struct kp_odd_cell {
    size_t file;
    uint64_t line;
} kp_odd_cell;

struct kp_text_cursor {
    kp_text_scan *scan;
    kp_text_cursor *older;
    kp_text_window window;
    size_t overlap;
    kp_arena bookmarks;

    /* The chunk in hand. Its rows to hand out are those of the window's split. */
    size_t file;
    kp_place start;
    double row_share;
    KP_VECTOR(kp_chosen_group) groups; /* for chosen rows: those in the window */
    KP_VECTOR(kp_row_id) ids;          /* for chosen rows */
    KP_VECTOR(uint64_t) lines;         /* for chosen rows */
    size_t batch_start;
    size_t batch_end;

    kp_column *columns;
    kp_column_cells cells;
    kp_arena dictionaries;                     /* of the batch */
    kp_odd_cell (*odd_cells)[KP_ODDITY_COUNT]; /* by column, in a scan of all rows */
};

/* The index of the file that has this chunk. */
size_t kp_text_table_file_of(const kp_text_table *table, size_t chunk);

/* The first chunk from this one on that the scan takes; the table's `chunk_count` after the last.
 */
size_t kp_text_scan_chunk_from(const kp_text_scan *scan, size_t chunk);

/* Keeps the failure of the earliest chunk, and wakes the cursors that wait. */
void kp_text_scan_fail(kp_text_scan *scan, size_t chunk, const kp_error *error);

/* Each leaves the rows to hand out in the cursor, even on failure: the ones before the fault. */
KP_MUST_CHECK kp_status kp_text_cursor_load_all(kp_text_cursor *cursor, size_t chunk,
                                                kp_error *error);
KP_MUST_CHECK kp_status kp_text_cursor_load_chosen(kp_text_cursor *cursor, size_t chunk,
                                                   kp_error *error);

void kp_text_cursor_free(kp_text_cursor *cursor);

void kp_row_map_free(kp_row_map *map);

#endif

/* One node of a schema in one row group, as a column of rows.
 *
 * A leaf outside any array is flat: its slots are its rows, and it is read in bulk, with no copy.
 * Any other node is put together from its leaves' slots, a row at a time.
 *
 * Call order: open; then for rows in ascending order, either ready and take if it is flat, or
 * assemble; finish, if the last row was among them; free. It may be opened again, and keeps its
 * buffers. */
#ifndef KP_FORMATS_PARQUET_COLUMN_H
#define KP_FORMATS_PARQUET_COLUMN_H

#include "formats/parquet/leaf.h"

typedef struct kp_column_reader {
    const kp_schema_node *node;
    bool is_flat;
    bool is_verified;                         /* as for a leaf; set it before open */
    size_t most_bytes;                        /* that a leaf should take at once */
    uint64_t row;                             /* the next, in the row group */
    KP_VECTOR(struct kp_leaf_cursor) cursors; /* all that were made; the first are in use */
    size_t used;
    KP_VECTOR(kp_value) items; /* of the arrays and maps that are being put together */
} kp_column_reader;

/* How many of its leaves are read, from the first. */
size_t kp_leaves_read(const kp_schema_node *node, kp_leaf_use use);

/* Takes a zeroed one, or one that was used before. `chunks` are all those of the row group. The
 * node must have a leaf. */
KP_MUST_CHECK kp_status kp_column_reader_open(kp_column_reader *reader, kp_page_reader *shared,
                                              const kp_schema_node *node, const kp_chunk *chunks,
                                              kp_leaf_use use, size_t most_bytes, kp_error *error);

/* The larger of a flat column's first page of values and its dictionary, before any row is read. */
KP_MUST_CHECK kp_status kp_column_reader_page_size(kp_column_reader *reader, uint64_t *size,
                                                   kp_error *error);

/* Moves a flat column to `row`, and lowers `count` to the rows that can be taken at once. */
KP_MUST_CHECK kp_status kp_column_reader_ready(kp_column_reader *reader, uint64_t row,
                                               size_t *count, kp_error *error);

/* Takes `count` rows, and gives those that kp_leaf_pick would. The column lasts until ready is next
 * called. */
KP_MUST_CHECK kp_status kp_column_reader_take(kp_column_reader *reader, size_t count,
                                              const uint32_t *places, size_t picked,
                                              kp_arena *arena, kp_column *column, kp_error *error);

/* The value of a column that is not flat. It lies in the arena, or in a dictionary. */
KP_MUST_CHECK kp_status kp_column_reader_assemble(kp_column_reader *reader, uint64_t row,
                                                  kp_arena *arena, kp_value *value,
                                                  kp_error *error);

/* Fails if the rest of a flat column's page is damaged, which explains a fault in its values. */
KP_MUST_CHECK kp_status kp_column_reader_verify(kp_column_reader *reader, kp_error *error);

/* Fails when the pages hold more rows. */
KP_MUST_CHECK kp_status kp_column_reader_finish(kp_column_reader *reader, kp_error *error);

void kp_column_reader_free(kp_column_reader *reader);

#endif

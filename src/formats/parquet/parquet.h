/* Parquet files as a source. They are read by the files of this folder alone, from the bottom up:
 *
 *     thrift, footer, schema   what a file holds, and where
 *     pages, codecs            a chunk's bytes, verified and unpacked
 *     encodings, logical, leaf a leaf's values and levels
 *     column                   rows of a column, flat or nested
 *     read                     batches, on several threads
 *
 * Nothing in a file is trusted. Every size is checked against the bytes that are there and the
 * memory limit before it is used, and every count against the footer's. */
#ifndef KP_FORMATS_PARQUET_PARQUET_H
#define KP_FORMATS_PARQUET_PARQUET_H

#include "source/source.h"

extern const kp_input_format kp_parquet_format;

/* Opens a source whose files are listed. Its columns are those of all the files. */
KP_MUST_CHECK kp_status kp_parquet_open(kp_source *source, kp_error *error);

typedef struct kp_parquet_file {
    const uint64_t *deleted; /* stored rows, ascending */
    size_t deleted_count;
    const kp_value *partition_values; /* one for each partition column, in the schema's order */
} kp_parquet_file;

/* A table that says by itself what its columns are, and which rows of its files count. */
typedef struct kp_parquet_table {
    kp_type schema;           /* a struct */
    const bool *is_partition; /* for each column; or NULL */
    bool matches_ids;         /* members are found by `field_id`, else by `stored_name` or `name` */
    const kp_parquet_file *files; /* one for each of the source's */
} kp_parquet_table;

/* Likewise, with the table's columns: NULL where a file lacks one. A row's id counts only the rows
 * that are not deleted. The table is copied, but what it points at must last as long as the source.
 * A table with no files has NULL for `files`, and one name in the source's. */
KP_MUST_CHECK kp_status kp_parquet_open_table(kp_source *source, const kp_parquet_table *table,
                                              kp_error *error);

#endif

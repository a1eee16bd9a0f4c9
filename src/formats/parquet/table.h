/* A table that says by itself what its columns are, and which rows of which files count. */
#ifndef KP_FORMATS_PARQUET_TABLE_H
#define KP_FORMATS_PARQUET_TABLE_H

#include "source/source.h"

/* A column's value in all the rows of a file, whatever the file holds. */
typedef struct kp_partition_value {
    size_t column;
    kp_value value;
} kp_partition_value;

typedef struct kp_parquet_file {
    const char *address;
    uint64_t rows;           /* stored; 0 when the table doesn't say */
    const uint64_t *deleted; /* stored rows, ascending */
    size_t deleted_count;
    const kp_partition_value *partition;
    size_t partition_count;
} kp_parquet_file;

typedef struct kp_parquet_table {
    kp_type schema;   /* a struct; a member that a file lacks is its `initial_default` there */
    bool matches_ids; /* members are found by `field_id`, else by `stored_name` or `name` */
    bool is_complete; /* a file that lacks a member is an error */
    /* A `field_id` for each `name` of a member that has none. An array's or a map's members are
     * called element, key and value. Or NULL. */
    const kp_type *name_mapping;
    const kp_parquet_file *files;
    size_t file_count;
} kp_parquet_table;

/* Opens a source with the table's files and columns. A row's id counts only the rows that are not
 * deleted. The table is copied, but what it points at must last as long as the source. With no
 * files, the source's `title` stands for one. */
KP_MUST_CHECK kp_status kp_parquet_open_table(kp_source *source, const kp_parquet_table *table,
                                              kp_error *error);

#endif

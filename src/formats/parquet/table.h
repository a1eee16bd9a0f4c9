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

/* The id of a member that a name mapping gives none. A table may have a field with the id 0. */
enum { KP_UNMAPPED = -1 };

/* What a name mapping calls this member of a collection. */
static inline const char *kp_mapped_name(const kp_type *type, size_t member) {
    return type->kind == KP_TYPE_STRUCT  ? type->members[member].name
           : type->kind == KP_TYPE_ARRAY ? "element"
           : member == 0                 ? "key"
                                         : "value";
}

typedef struct kp_parquet_table {
    kp_type schema;   /* a struct; a member that a file lacks is its `initial_default` there */
    bool matches_ids; /* members are found by `field_id`, else by `stored_name` or `name` */
    bool is_complete; /* a file that lacks a member is an error */
    const kp_type *name_mapping; /* by `name`, the `field_id` of a member that has none; or NULL */
    const kp_parquet_file *files;
    size_t file_count;
} kp_parquet_table;

/* Opens a source with the table's files and columns. A row's id counts only the rows that are not
 * deleted. The table is copied, but what it points at must last as long as the source. With no
 * files, the source's `title` stands for one. */
KP_MUST_CHECK kp_status kp_parquet_open_table(kp_source *source, const kp_parquet_table *table,
                                              kp_error *error);

#endif

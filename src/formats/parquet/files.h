/* The state of a Parquet source: what its footers said. Only `restarts` changes once the source is
 * open. */
#ifndef KP_FORMATS_PARQUET_FILES_H
#define KP_FORMATS_PARQUET_FILES_H

#include "formats/parquet/parquet.h"
#include "formats/parquet/restarts.h"
#include "formats/parquet/schema.h"
#include "formats/parquet/table.h"
#include "io/spool.h"
#include "source/typed_fields.h"

typedef struct kp_file_facts {
    kp_input input;
    size_t schema;
    uint64_t data_end;
    kp_calendar calendar;
} kp_file_facts;

typedef struct kp_parquet_files {
    kp_typed_fields fields;
    kp_file_facts *facts;            /* one for each of the source's files */
    kp_row_groups groups;            /* of all files, in order */
    KP_VECTOR(kp_schema) schemas;    /* the different ones */
    KP_VECTOR(kp_schema_node) roots; /* of those */
    const kp_parquet_table *table;   /* or NULL */
    kp_spool spool;                  /* for pipes, since Parquet is read from its end */
    kp_restart_index restarts;
    size_t ahead; /* that of the inputs that have one */
} kp_parquet_files;

/* Reads the footers of the source's files, and sets its `methods` and `state`. */
KP_MUST_CHECK kp_status kp_parquet_files_open(kp_source *source, const kp_parquet_table *table,
                                              kp_error *error);

/* Where one file has the values of a field. */
typedef struct kp_field_origin {
    const kp_schema_node *node; /* NULL when they are all `constant` */
    kp_value constant;
    bool is_parent; /* they are `constant` where that node, a struct, is not NULL */
} kp_field_origin;

kp_field_origin kp_parquet_table_origin(const kp_parquet_files *files, size_t file,
                                        const kp_place *place);

/* For the method `stamp`: the file's deleted rows, and the origins of the fields. */
void kp_parquet_table_stamp(const kp_parquet_files *files, size_t file, kp_fields fields,
                            kp_buffer *out);

/* The source's method. */
kp_status kp_parquet_read(kp_source *source, const kp_read *read, kp_error *error);

#endif

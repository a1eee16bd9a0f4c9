/* A table's columns, from its `metaData` action, and the values of its partition columns. */
#ifndef KP_FORMATS_DELTA_SCHEMA_H
#define KP_FORMATS_DELTA_SCHEMA_H

#include "formats/delta/snapshot.h"
#include "formats/lake/lake.h"

/* The places of the partition columns in a schema. */
typedef struct kp_delta_partitioning {
    size_t *columns;
    size_t count;
} kp_delta_partitioning;

/* Sets all of the table but its files. */
KP_MUST_CHECK kp_status kp_delta_schema_read(const kp_delta_snapshot *snapshot, kp_arena *arena,
                                             kp_parquet_table *table,
                                             kp_delta_partitioning *partitioning, kp_error *error);

/* Sets the `partition` of `listed`. */
KP_MUST_CHECK kp_status kp_delta_partition_read(const kp_delta_file *file, const kp_type *schema,
                                                kp_delta_partitioning partitioning, kp_arena *arena,
                                                kp_parquet_file *listed, kp_error *error);

#endif

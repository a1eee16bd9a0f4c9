/* A table's columns, from its `metaData` action, and the values of its partition columns. */
#ifndef KP_FORMATS_DELTA_SCHEMA_H
#define KP_FORMATS_DELTA_SCHEMA_H

#include "formats/delta/snapshot.h"
#include "formats/parquet/parquet.h"

/* Sets all of the table but its files. */
KP_MUST_CHECK kp_status kp_delta_schema_read(const kp_delta_snapshot *snapshot, kp_arena *arena,
                                             kp_parquet_table *table, kp_error *error);

/* One for each of `columns`, which are the partition columns. */
KP_MUST_CHECK kp_status kp_delta_partition_values(const kp_delta_file *file, const kp_type *columns,
                                                  size_t count, kp_arena *arena,
                                                  const kp_value **values, kp_error *error);

#endif

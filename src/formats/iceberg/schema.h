/* A table's columns with their defaults, and the ids for files that have only names. */
#ifndef KP_FORMATS_ICEBERG_SCHEMA_H
#define KP_FORMATS_ICEBERG_SCHEMA_H

#include "formats/lake/lake.h"

/* A struct, whose members at any depth have their `field_id`. */
KP_MUST_CHECK kp_status kp_iceberg_schema_read(const json_t *schema, kp_arena *arena, kp_type *type,
                                               kp_error *error);

/* For a kp_parquet_table. NULL when the table has none. */
KP_MUST_CHECK kp_status kp_iceberg_name_mapping_read(const json_t *metadata, kp_arena *arena,
                                                     const kp_type **mapping, kp_error *error);

#endif

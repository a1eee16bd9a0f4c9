/* A file's partition: which deletes reach it, and the columns whose values it gives. */
#ifndef KP_FORMATS_ICEBERG_PARTITION_H
#define KP_FORMATS_ICEBERG_PARTITION_H

#include "base/text_index.h"
#include "formats/iceberg/manifests.h"
#include "value/column.h"

/* Set the first two, and zero the rest. */
typedef struct kp_iceberg_partitions {
    kp_lake_storage *storage;
    const kp_type *schema;

    int64_t spec;
    KP_VECTOR(struct kp_partition_field) fields; /* of that spec */
    kp_text_index numbers;                       /* by spec and values */
    kp_buffer key;
    kp_workspace space;
} kp_iceberg_partitions;

/* Chooses the spec of the files that follow. */
KP_MUST_CHECK kp_status kp_iceberg_partitions_use(kp_iceberg_partitions *partitions,
                                                  const json_t *metadata, int64_t spec,
                                                  kp_error *error);

/* From a manifest's `partition`, a struct, sets all that a file has of that name. */
KP_MUST_CHECK kp_status kp_iceberg_partition_read(kp_iceberg_partitions *partitions,
                                                  const kp_type *type, kp_value values,
                                                  kp_iceberg_file *file, kp_error *error);

void kp_iceberg_partitions_free(kp_iceberg_partitions *partitions);

#endif

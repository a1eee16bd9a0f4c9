/* The files of a snapshot, from its manifest list and its manifests. */
#ifndef KP_FORMATS_ICEBERG_MANIFESTS_H
#define KP_FORMATS_ICEBERG_MANIFESTS_H

#include "formats/iceberg/metadata.h"
#include "formats/parquet/table.h"

/* The first three are numbered as in a manifest. */
typedef enum kp_iceberg_content {
    KP_ICEBERG_DATA,
    KP_ICEBERG_POSITION_DELETES,
    KP_ICEBERG_EQUALITY_DELETES,
    KP_ICEBERG_DELETION_VECTOR,
    KP_ICEBERG_CONTENTS,
} kp_iceberg_content;

/* What `listed` points at lasts as long as the source, and the rest as long as the storage. */
typedef struct kp_iceberg_file {
    kp_parquet_file listed;
    const char *path; /* as the table spells it */
    int64_t sequence; /* its data sequence number */
    size_t partition; /* a number for its spec and its values */
    bool is_global;   /* its spec has no partitions */

    const char *referenced;  /* the one data file whose rows it deletes, or NULL */
    uint64_t offset, size;   /* of a deletion vector */
    const int *equality_ids; /* ascending */
    size_t equality_count;
} kp_iceberg_file;

typedef KP_VECTOR(kp_iceberg_file) kp_iceberg_files;

/* Appends the live files of each content. `schema` tells the columns that partitions give. */
KP_MUST_CHECK kp_status kp_iceberg_manifests_read(kp_lake_storage *storage,
                                                  const kp_iceberg_snapshot *snapshot,
                                                  const kp_type *schema,
                                                  kp_iceberg_files files[KP_ICEBERG_CONTENTS],
                                                  kp_error *error);

#endif

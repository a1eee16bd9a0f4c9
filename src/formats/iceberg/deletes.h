/* From a snapshot's delete files to the deleted rows of each data file. They are all worked out
 * before the table is read, so that every later read takes Parquet's own path. */
#ifndef KP_FORMATS_ICEBERG_DELETES_H
#define KP_FORMATS_ICEBERG_DELETES_H

#include "formats/iceberg/manifests.h"

#include <pthread.h>

typedef KP_VECTOR(uint64_t) kp_positions;

/* What the kinds of delete share. */
typedef struct kp_iceberg_deletes {
    kp_lake_storage *storage;
    const kp_iceberg_snapshot *snapshot;
    const kp_type *schema;
    const kp_type *name_mapping;
    kp_iceberg_files *files; /* of each content */

    pthread_mutex_t lock;    /* held by a read's workers, for the rest */
    kp_positions *positions; /* for each data file, in any order */
    size_t room;             /* for more of those */
} kp_iceberg_deletes;

/* Sets each data file's `deleted`. Set the first five members, and zero the rest. */
KP_MUST_CHECK kp_status kp_iceberg_deletes_apply(kp_iceberg_deletes *deletes, kp_error *error);

KP_MUST_CHECK kp_status kp_iceberg_delete_row(kp_iceberg_deletes *deletes, size_t data_file,
                                              uint64_t position, kp_error *error);

/* Reads the named fields of a table's files, as keys. A batch's file is its place in the table. */
KP_MUST_CHECK kp_status kp_iceberg_scan(const kp_iceberg_deletes *deletes,
                                        const kp_parquet_table *table, kp_strings fields,
                                        kp_consumer_fn consume, void *context, kp_error *error);

#endif

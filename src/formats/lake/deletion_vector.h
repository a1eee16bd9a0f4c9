/* The deleted rows of a data file, as a magic number and a bitmap. */
#ifndef KP_FORMATS_LAKE_DELETION_VECTOR_H
#define KP_FORMATS_LAKE_DELETION_VECTOR_H

#include "formats/lake/storage.h"
#include "formats/parquet/table.h"

typedef struct kp_deletion_vector {
    const char *address; /* of the file that holds it; NULL when it is in `bytes` */
    char first_byte;     /* of that file, which tells its format */
    kp_text bytes;
    uint64_t offset; /* of its size, which its bytes and their CRC-32 follow */
    uint64_t size;
    uint64_t cardinality;
    kp_parquet_file *file;
} kp_deletion_vector;

/* The deleted rows that a table may have, within the memory limit. */
size_t kp_most_deleted_rows(const kp_source *source);

#define KP_FAIL_DELETED_ROWS(error) \
    KP_FAIL_LIMIT(error, "the list of its deleted rows", ", or compact the table")

/* Sets the `deleted` of each one's file, in this arena. It reorders them. */
KP_MUST_CHECK kp_status kp_deletion_vectors_read(kp_lake_storage *storage,
                                                 kp_deletion_vector *vectors, size_t count,
                                                 kp_arena *arena, kp_error *error);

#endif

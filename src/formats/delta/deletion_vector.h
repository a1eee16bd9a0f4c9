/* The rows of a data file that are deleted, as a bitmap in the log or in a file beside it. */
#ifndef KP_FORMATS_DELTA_DELETION_VECTOR_H
#define KP_FORMATS_DELTA_DELETION_VECTOR_H

#include "formats/delta/storage.h"

typedef struct kp_delta_vector {
    const char *place; /* its file's address, or its bytes in Z85 */
    bool is_inline;
    uint64_t offset;
    uint64_t size;
    uint64_t cardinality;
} kp_delta_vector;

/* From an action's `deletionVector`. NULL gives NULL. */
KP_MUST_CHECK kp_status kp_delta_vector_describe(kp_delta_storage *storage,
                                                 const json_t *descriptor,
                                                 const kp_delta_vector **vector, kp_error *error);

/* Fills `rows`, which has room for the vector's cardinality, in ascending order. */
KP_MUST_CHECK kp_status kp_delta_vector_read(kp_delta_storage *storage,
                                             const kp_delta_vector *vector, uint64_t *rows,
                                             kp_error *error);

#endif

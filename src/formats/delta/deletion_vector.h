/* How a log says where a data file's deletion vector is. */
#ifndef KP_FORMATS_DELTA_DELETION_VECTOR_H
#define KP_FORMATS_DELTA_DELETION_VECTOR_H

#include "formats/lake/deletion_vector.h"

/* From an action's `deletionVector`, with no `file`. NULL gives NULL. */
KP_MUST_CHECK kp_status kp_delta_vector_describe(kp_lake_storage *storage, const json_t *descriptor,
                                                 const kp_deletion_vector **vector,
                                                 kp_error *error);

#endif

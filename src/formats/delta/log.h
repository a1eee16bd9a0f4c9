/* Which files of a table's _delta_log make up a version. */
#ifndef KP_FORMATS_DELTA_LOG_H
#define KP_FORMATS_DELTA_LOG_H

#include "formats/lake/storage.h"

#define KP_DELTA_LOG "/_delta_log/"

/* The addresses live as long as the storage. Free the two vectors, even after a failure. */
typedef struct kp_delta_segment {
    uint64_t version;    /* the container's snapshot, or else the latest */
    kp_paths checkpoint; /* the parts of the newest whole one; or none */
    kp_paths commits;    /* all after it, oldest first */
} kp_delta_segment;

/* Whether the folder's log holds a commit or a checkpoint. */
KP_MUST_CHECK kp_status kp_delta_has_log(kp_lake_storage *storage, bool *has_log, kp_error *error);

/* Fails when a file that the version needs is missing. */
KP_MUST_CHECK kp_status kp_delta_segment_find(kp_lake_storage *storage, kp_delta_segment *segment,
                                              kp_error *error);

#endif

/* A version of a table: what is left when the actions of its log are replayed. */
#ifndef KP_FORMATS_DELTA_SNAPSHOT_H
#define KP_FORMATS_DELTA_SNAPSHOT_H

#include "base/vector.h"
#include "formats/delta/deletion_vector.h"

typedef struct kp_delta_file {
    const char *address;
    json_t *partition_values;         /* an object, or NULL */
    const kp_deletion_vector *vector; /* or NULL */
    bool is_live;
} kp_delta_file;

/* It borrows from the storage. Free it even after a failure. */
typedef struct kp_delta_snapshot {
    uint64_t version;
    json_t *protocol;
    json_t *metadata;
    KP_VECTOR(kp_delta_file) files; /* the live ones, by address */
} kp_delta_snapshot;

/* Refuses a table that needs a reader feature which we lack. */
KP_MUST_CHECK kp_status kp_delta_snapshot_read(kp_lake_storage *storage,
                                               kp_delta_snapshot *snapshot, kp_error *error);

void kp_delta_snapshot_free(kp_delta_snapshot *snapshot);

#endif

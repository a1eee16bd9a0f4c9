/* A table's metadata, and what it says of one snapshot. */
#ifndef KP_FORMATS_ICEBERG_METADATA_H
#define KP_FORMATS_ICEBERG_METADATA_H

#include "formats/lake/storage.h"

/* Of the JSON that describes a table, within the memory limit. */
size_t kp_iceberg_most_json(const kp_source *source);

/* Reads a metadata file, which may be packed. Release the reference even after a failure. */
KP_MUST_CHECK kp_status kp_iceberg_load(kp_lake_storage *storage, const char *address,
                                        json_t **metadata, kp_error *error);

/* It borrows from `metadata`. */
typedef struct kp_iceberg_snapshot {
    const json_t *metadata;
    const json_t *entry; /* in its `snapshots`; NULL when nothing was ever written */
    const json_t *schema;
} kp_iceberg_snapshot;

/* `asked` is an id, a branch or a tag; NULL for the current snapshot. Refuses a table that needs
 * what we lack. */
KP_MUST_CHECK kp_status kp_iceberg_snapshot_find(const json_t *metadata, const char *asked,
                                                 kp_iceberg_snapshot *snapshot, kp_error *error);

/* The first object of the list that has this number under `key`, or NULL. */
const json_t *kp_iceberg_numbered(const json_t *list, const char *key, json_int_t number);

static inline json_int_t kp_iceberg_number(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

#endif

/* A table's metadata files, and which of those in its folder is the current one. */
#ifndef KP_FORMATS_ICEBERG_VERSIONS_H
#define KP_FORMATS_ICEBERG_VERSIONS_H

#include "formats/lake/storage.h"

#define KP_ICEBERG_METADATA "/metadata/"

/* Each has a number or a UUID. */
#define KP_ICEBERG_METADATA_NAME "*[0-9]*.metadata.json*"

/* Such as v3.metadata.json or 00003-UUID.metadata.json. In a table, it needs no number. */
bool kp_iceberg_is_named_as_metadata(const char *path, bool is_in_table);

/* Whether the table writes them to another folder than its own metadata/. */
bool kp_iceberg_keeps_metadata_elsewhere(const json_t *metadata);

KP_MUST_CHECK kp_status kp_iceberg_has_versions(kp_lake_storage *storage, bool *has_versions,
                                                kp_error *error);

/* As kp_iceberg_load. Fails when the folder leaves a doubt. */
KP_MUST_CHECK kp_status kp_iceberg_load_current(kp_lake_storage *storage, json_t **metadata,
                                                kp_error *error);

#endif

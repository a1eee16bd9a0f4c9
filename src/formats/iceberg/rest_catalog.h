/* The tables of a REST catalog. A name is NAMESPACE.TABLE, with backticks round a part that holds a
 * dot or a backtick. */
#ifndef KP_FORMATS_ICEBERG_REST_CATALOG_H
#define KP_FORMATS_ICEBERG_REST_CATALOG_H

#include "formats/lake/storage.h"

/* The format's `list_tables`: those of every namespace. */
kp_status kp_rest_catalog_list(kp_source *source, const char *url, kp_strings *names,
                               kp_error *error);

/* As kp_iceberg_load. From then on, the source reaches S3 as the catalog says. */
KP_MUST_CHECK kp_status kp_rest_catalog_load(kp_lake_storage *storage, const char *url,
                                             const char *table, json_t **metadata, kp_error *error);

#endif

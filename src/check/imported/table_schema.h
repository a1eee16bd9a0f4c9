/* What data packages need of the reader of Frictionless Table Schemas. */
#ifndef KP_CHECK_IMPORTED_TABLE_SCHEMA_H
#define KP_CHECK_IMPORTED_TABLE_SCHEMA_H

#include "check/imported/import.h"

/* A setting of a dialect, which may be NULL. The Frictionless framework nests some under `csv`. */
const kp_node *kp_dialect_get(const kp_node *dialect, const char *key);

KP_MUST_CHECK kp_status kp_dialect_has_header(const kp_reader *reader, const kp_node *dialect,
                                              bool *has_header);

/* `dialect` is the resource's, or NULL. */
KP_MUST_CHECK kp_status kp_table_schema_add(kp_import *import, const kp_node *schema,
                                            const kp_node *dialect, kp_described_table *table);

#endif

/* What data packages need of the reader of Frictionless Table Schemas. */
#ifndef KP_IMPORT_TABLE_SCHEMA_H
#define KP_IMPORT_TABLE_SCHEMA_H

#include "import/dialect.h"

/* `schema` and `dialect` are the resource's, and either may be NULL. */
KP_MUST_CHECK kp_status kp_table_schema_add(kp_import *import, const kp_node *schema,
                                            const kp_node *dialect, kp_described_table *table);

#endif

/* A Frictionless Table Dialect, of the standard or of the framework, as options of a container. */
#ifndef KP_IMPORT_DIALECT_H
#define KP_IMPORT_DIALECT_H

#include "import/import.h"

/* A setting of a dialect, which may be NULL. The framework nests some under their format. */
const kp_node *kp_dialect_get(const kp_node *dialect, const char *key);

/* Sets the table's `dialect`, and its `obstacle` for a setting that no option stands for. Fields go
 * by position where the former has `no_header`. */
KP_MUST_CHECK kp_status kp_dialect_read(const kp_reader *reader, const kp_node *resource,
                                        const kp_node *dialect, const kp_node *schema,
                                        kp_described_table *table);

#endif

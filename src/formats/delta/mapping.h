/* DuckDB's delta extension looks for a partition value's place by the wrong name when columns are
 * mapped. It then gives NULL, or another column's value, without a word. */
#ifndef KP_FORMATS_DELTA_MAPPING_H
#define KP_FORMATS_DELTA_MAPPING_H

#include "formats/delta/log.h"

/* Refuses a table with partitions in which a column is stored under another name. */
KP_MUST_CHECK kp_status kp_delta_vet_mapping(kp_source *source, const kp_delta_table *table,
                                             kp_error *error);

#endif

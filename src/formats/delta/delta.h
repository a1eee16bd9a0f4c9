/* One version of a Delta table as a source, read by DuckDB's delta extension. Its files are the
 * table's data files, and a file's rows are those that are not deleted. */
#ifndef KP_FORMATS_DELTA_DELTA_H
#define KP_FORMATS_DELTA_DELTA_H

#include "formats/delta/log.h"

KP_MUST_CHECK kp_status kp_delta_open(kp_source *source, kp_delta_table *table, kp_error *error);

#endif

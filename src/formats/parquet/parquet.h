/* Parquet files as a source, read by DuckDB. */
#ifndef KP_FORMATS_PARQUET_PARQUET_H
#define KP_FORMATS_PARQUET_PARQUET_H

#include "source/source.h"

/* Sets `methods`, `state` and the columns of a source whose files are listed. */
KP_MUST_CHECK kp_status kp_parquet_open(kp_source *source, kp_error *error);

#endif

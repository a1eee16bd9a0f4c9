#ifndef KP_FORMATS_PARQUET_WRITE_H
#define KP_FORMATS_PARQUET_WRITE_H

#include "source/sink.h"

/* Takes KP_FORM_STORED. */
KP_MUST_CHECK kp_status kp_parquet_write(const kp_sink_rows *rows, int descriptor, kp_error *error);

#endif

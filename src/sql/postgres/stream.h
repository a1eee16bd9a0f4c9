#ifndef KP_SQL_POSTGRES_STREAM_H
#define KP_SQL_POSTGRES_STREAM_H

#include "sql/remote.h"

/* A dialect method. */
kp_status kp_postgres_stream(kp_source *source, const kp_row_stream *stream, kp_error *error);

#endif

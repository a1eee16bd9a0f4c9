/* From rows of text to batches. */
#ifndef KP_SQL_READING_H
#define KP_SQL_READING_H

#include "sql/remote.h"

/* A source method. All rows are those of KP_STREAMED. */
kp_status kp_remote_read(kp_source *source, const kp_read *read, kp_error *error);

#endif

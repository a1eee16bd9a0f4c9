/* A version of a Delta table as a source: its log says which Parquet files, and which of
 * their rows, count. The rules are those of PROTOCOL.md in delta-io/delta.
 *
 *   log.c              which checkpoint and commits make up the version
 *   actions.c          the actions in those files
 *   snapshot.c         what is left when the actions are replayed
 *   schema.c           the columns, and a file's partition values
 *   deletion_vector.c  where a file's deleted rows are
 *   paths.c            where the log's paths lead */
#ifndef KP_FORMATS_DELTA_DELTA_H
#define KP_FORMATS_DELTA_DELTA_H

#include "source/source.h"

extern const kp_input_format kp_delta_format;

#endif

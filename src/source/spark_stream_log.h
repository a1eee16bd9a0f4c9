/* The output of a Spark stream. Its log, in `_spark_metadata`, names the files that were committed;
 * any others are of batches that failed or are under way. */
#ifndef KP_SOURCE_SPARK_STREAM_LOG_H
#define KP_SOURCE_SPARK_STREAM_LOG_H

#include "io/folder.h"
#include "source/source.h"

/* Of the files from `first` on, drops those that a stream did not commit. They were found
 * for a folder or a pattern, and one that it committed there must be among them. In S3, `objects`
 * is what was listed for it; else NULL. */
KP_MUST_CHECK kp_status kp_keep_committed(kp_source *source, const char *given,
                                          const kp_paths *objects, kp_paths *files, size_t first,
                                          kp_error *error);

#endif

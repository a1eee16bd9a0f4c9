/* Folders named as Hive and Spark name them, such as day=2026-01-31/, are columns of the files
 * below them. The source that has such columns wraps the one that reads the files. */
#ifndef KP_SOURCE_PARTITIONS_H
#define KP_SOURCE_PARTITIONS_H

#include "source/source.h"

typedef kp_status (*kp_format_open_fn)(kp_source *source, kp_error *error);

/* With %2F and the like decoded, and terminated. No `data` when out of memory. */
kp_text kp_percent_decode(kp_text text, kp_arena *arena);

/* Opens a source whose files are listed: with `open_format` alone, if they have no partitions. */
KP_MUST_CHECK kp_status kp_partitions_open(kp_source *source, kp_format_open_fn open_format,
                                           kp_error *error);

#endif

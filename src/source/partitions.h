/* Folders named as Hive and Spark name them, such as day=2026-01-31/, are columns of the files
 * below them. The source that has such columns wraps the one that reads the files. */
#ifndef KP_SOURCE_PARTITIONS_H
#define KP_SOURCE_PARTITIONS_H

#include "io/url.h"
#include "source/source.h"

typedef kp_status (*kp_format_open_fn)(kp_source *source, kp_error *error);

/* Opens a source whose files are listed: with `open_format` alone, if they have no partitions. */
KP_MUST_CHECK kp_status kp_partitions_open(kp_source *source, kp_format_open_fn open_format,
                                           kp_error *error);

/* For a field that meets another table's: if it is a partition such as month=01, it may be 1. */
KP_MUST_CHECK kp_status kp_doubt_padded_partition(kp_source *source, const kp_field *field,
                                                  kp_error *error);

#endif

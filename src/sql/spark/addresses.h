/* Addresses, which Spark lists, held to the rules by which source/files.c lists a disk. */
#ifndef KP_SQL_SPARK_ADDRESSES_H
#define KP_SQL_SPARK_ADDRESSES_H

#include "sql/spark/files.h"

/* Sets the `names` and the `count`, which is at least 1. */
KP_MUST_CHECK kp_status kp_spark_list_addresses(kp_source *source, kp_spark_files *files,
                                                const kp_input_format **format, kp_error *error);

#endif

/* Values that Spark groups exactly as the kernel does. */
#ifndef KP_SQL_SPARK_KEYS_H
#define KP_SQL_SPARK_KEYS_H

#include "sql/remote.h"

/* The dialect's method. It may wrap the remote's `from`, keeping its columns. */
kp_obstacle kp_spark_add_key(kp_source *source, const kp_remote_column *column,
                             const kp_check *check, kp_buffer *out);

#endif

/* Values that Spark groups exactly as the kernel does. */
#ifndef KP_SQL_SPARK_KEYS_H
#define KP_SQL_SPARK_KEYS_H

#include "sql/remote.h"

/* The text of a plain value, as the local engine has it for a key. */
const char *kp_spark_key_text(kp_source *source, const kp_remote_column *column);

/* Dialect methods. */
kp_obstacle kp_spark_add_key(kp_source *source, const kp_remote_part *part, kp_buffer *out);
const char *kp_spark_guard(kp_source *source, const char *filter, const char **parts, size_t count);

#endif

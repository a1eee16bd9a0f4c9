/* The bounds of periods, as structs that sort as those of value/bound.h do. */
#ifndef KP_SQL_SPARK_BOUNDS_H
#define KP_SQL_SPARK_BOUNDS_H

#include "sql/remote.h"

/* Dialect methods. */
kp_obstacle kp_spark_add_bound(kp_source *source, const kp_remote_part *part, int sign,
                               kp_buffer *out);
void kp_spark_add_is_of_kind(const char *bound, bool is_instant, kp_buffer *sql);

#endif

/* Failed rows that the executors write, as a folder of parts. */
#ifndef KP_SQL_SPARK_FAILED_ROWS_H
#define KP_SQL_SPARK_FAILED_ROWS_H

#include "sql/remote.h"

/* The dialect's method. Fails if the path exists, since Spark would delete all below it. */
KP_MUST_CHECK kp_status kp_spark_write_failed_rows(kp_source *source, const kp_failing_sql *checks,
                                                   size_t count, const char *path, kp_error *error);

#endif

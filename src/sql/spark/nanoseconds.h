/* Times that count nanoseconds, for which Spark has no type. There they are decimals. */
#ifndef KP_SQL_SPARK_NANOSECONDS_H
#define KP_SQL_SPARK_NANOSECONDS_H

#include "sql/spark/sql.h"

/* From a value of `type`, which counts microseconds, and the nanoseconds to add to it. */
const char *kp_spark_add_nanoseconds(kp_spark_sql *sql, kp_type type, const char *value,
                                     const char *nanos);

/* As kp_nanoseconds_in. */
const char *kp_spark_nanoseconds_in(kp_spark_sql *sql, const char *text);

/* The two parts that kp_cut_value makes of a value that counts nanoseconds. */
const char *kp_spark_whole(kp_spark_sql *sql, kp_type type, const char *value);
const char *kp_spark_rest(kp_spark_sql *sql, kp_type type, const char *value);

/* Of any types; `verb` is CAST or TRY_CAST. */
const char *kp_spark_cast(kp_spark_sql *sql, const char *verb, kp_type from, kp_type to,
                          const char *value);

#endif

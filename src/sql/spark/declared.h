/* SQL that reads text as value/parse.c does. Spark's casts alone round, and accept more. */
#ifndef KP_SQL_SPARK_DECLARED_H
#define KP_SQL_SPARK_DECLARED_H

#include "source/source.h"
#include "sql/spark/sql.h"

/* NULL where the text is not of the type. A timestamp counts nanoseconds. */
const char *kp_spark_read_declared(kp_spark_sql *sql, const kp_declared_type *type,
                                   const char *text);

/* Without the outer spaces that such a reading passes over. */
const char *kp_spark_trimmed(kp_spark_sql *sql, const char *text);

#endif

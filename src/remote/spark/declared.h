/* SQL that reads text as source/typed_text.c does. Spark's casts alone round, and accept more. */
#ifndef KP_REMOTE_SPARK_DECLARED_H
#define KP_REMOTE_SPARK_DECLARED_H

#include "remote/spark/sql.h"
#include "source/source.h"

/* NULL where the text is not of the type. As a key, a timestamp keeps its nanoseconds. */
const char *kp_spark_read_declared(kp_spark_sql *sql, const kp_declared_type *type,
                                   const char *text, kp_form form);

#endif

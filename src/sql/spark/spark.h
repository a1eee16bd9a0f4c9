#ifndef KP_SQL_SPARK_SPARK_H
#define KP_SQL_SPARK_SPARK_H

#include "sql/remote.h"

extern const kp_dialect_methods kp_spark_dialect;

#endif

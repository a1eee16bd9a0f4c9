#ifndef KP_SQL_SPARK_SPARK_H
#define KP_SQL_SPARK_SPARK_H

#include "sql/remote.h"

/* Fills in the source's `remote`, starting with its `dialect`. */
KP_MUST_CHECK kp_status kp_spark_open(kp_source *source, kp_error *error);

#endif

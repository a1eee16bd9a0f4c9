/* Columns that some of a table's files lack, whose rows would seem to have NULL there. */
#ifndef KP_SQL_SPARK_GAPS_H
#define KP_SQL_SPARK_GAPS_H

#include "sql/spark/table.h"

/* Notes the doubts of a column that a check or its filter reads. */
KP_MUST_CHECK kp_status kp_spark_doubt_gaps(kp_source *source, const kp_spark_column *column,
                                            kp_error *error);

/* A dialect method. */
kp_status kp_spark_doubt_padding(kp_source *source, const kp_remote_column *column,
                                 kp_error *error);

#endif

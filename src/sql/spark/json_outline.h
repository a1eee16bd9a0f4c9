/* JSON files of one object each, which may be wrappers round the records, or tables by column. */
#ifndef KP_SQL_SPARK_JSON_OUTLINE_H
#define KP_SQL_SPARK_JSON_OUTLINE_H

#include "sql/spark/table.h"

/* Spark reads only the objects at the top, so this fails if the records are elsewhere, and notes a
 * doubt if they may be. `row` is the objects' type, and `is_in_array` whether each is in one. */
KP_MUST_CHECK kp_status kp_spark_outline_json(kp_source *source, const char *file, kp_type row,
                                              bool is_in_array, kp_error *error);

/* Fails unless a container's `records` is NULL, or the objects at the top. */
KP_MUST_CHECK kp_status kp_spark_verify_records(const char *records, const char *file,
                                                kp_error *error);

#endif

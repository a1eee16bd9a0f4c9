/* A part of a key in the type in which it meets those of other tables, as engine/derive.c makes it.
 */
#ifndef KP_SQL_SPARK_CONVERSION_H
#define KP_SQL_SPARK_CONVERSION_H

#include "sql/remote.h"

/* For a part that has a `conversion`. NULL if Spark can't do just the same. */
const char *kp_spark_converted(kp_source *source, const kp_remote_part *part);

/* Ends the job, since the part's `text` in this row is not of the type; or for NULL, no bound. */
const char *kp_spark_misfit(kp_source *source, const kp_remote_part *part, const kp_type *type,
                            const char *text);

#endif

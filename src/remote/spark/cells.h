/* SQL that gives CSV cells a type in a filter, as filter/values/cell_cast.c does. */
#ifndef KP_REMOTE_SPARK_CELLS_H
#define KP_REMOTE_SPARK_CELLS_H

#include "filter/tree.h"
#include "remote/spark/sql.h"

/* The cell without outer spaces and control characters, which the rest take. */
const char *kp_spark_cell_trimmed(kp_spark_sql *sql, const char *cell);

/* NULL unless it is an ISO date or timestamp. */
const char *kp_spark_cell_moment(kp_spark_sql *sql, const char *text);

const char *kp_spark_cell_is_local_date(kp_spark_sql *sql, const char *text);
const char *kp_spark_cell_is_comma_number(kp_spark_sql *sql, const char *text);

/* For a cast of cells that the user did not write. */
const char *kp_spark_cast_cell(kp_spark_sql *sql, const kp_expr *cast, const char *cell);

#endif

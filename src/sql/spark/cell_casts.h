/* SQL that gives CSV cells a type in a filter, as expr/values/cell_cast.c does. */
#ifndef KP_SQL_SPARK_CELL_CASTS_H
#define KP_SQL_SPARK_CELL_CASTS_H

#include "expr/tree.h"
#include "sql/spark/sql.h"

/* The cell without outer spaces and control characters, which the rest take. */
const char *kp_spark_cell_trimmed(kp_spark_sql *sql, const char *cell);

/* NULL unless it is an ISO date or timestamp. */
const char *kp_spark_cell_moment(kp_spark_sql *sql, const char *text);

const char *kp_spark_cell_is_local_date(kp_spark_sql *sql, const char *text);
const char *kp_spark_cell_is_comma_number(kp_spark_sql *sql, const char *text);

/* For a cast of cells that the user did not write. */
const char *kp_spark_cast_cell(kp_spark_sql *sql, const kp_expr *cast, const char *cell);

#endif

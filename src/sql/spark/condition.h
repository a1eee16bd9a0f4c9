/* A resolved filter as Spark SQL. Its names are generated or come from the function table, and its
 * constants are written anew, so nothing of the filter's own text reaches Spark. */
#ifndef KP_SQL_SPARK_CONDITION_H
#define KP_SQL_SPARK_CONDITION_H

#include "expr/query.h"
#include "sql/spark/table.h"

kp_obstacle kp_spark_add_condition(const kp_expr_input *input, const kp_expr *filter,
                                   kp_buffer *out);

/* The rest is shared by condition.c and subquery.c. The column at slot 2 of a subquery's table 5
 * is t5_c2, and t5_r puts that table's rows in order, which breaks ties as the local engine does.
 */
typedef struct kp_spark_writer {
    kp_spark_sql *sql;
    const kp_expr_input *input;
    kp_obstacle obstacle;
} kp_spark_writer;

const char *kp_spark_value(kp_spark_writer *writer, const kp_expr *expr);
const char *kp_spark_values(kp_spark_writer *writer, kp_expr *const *exprs, size_t count,
                            const char *joint);
const char *kp_spark_subquery(kp_spark_writer *writer, const kp_expr *subquery);

#endif

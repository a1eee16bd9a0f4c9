/* A filter or a key in PostgreSQL's SQL. Only what means there just what it does in Spark is
 * written, and nothing that can fail for a row, since PostgreSQL chooses the order in which it
 * evaluates. */
#ifndef KP_SQL_POSTGRES_CONDITION_H
#define KP_SQL_POSTGRES_CONDITION_H

#include "sql/remote.h"

/* Dialect methods. */
kp_obstacle kp_postgres_compute(const kp_expr_input *input, const kp_expr *tree, const char *name,
                                const kp_remote_column **column);
kp_obstacle kp_postgres_add_condition(const kp_expr_input *input, const kp_expr *filter,
                                      kp_buffer *sql);

#endif

/* Copying the container into DuckDB, as the table `container`: r, the row's id, and c0, c1, ... for
 * the slots of the input that the filter uses. */
#ifndef KP_EXPR_SUBQUERY_DUCKDB_LOAD_H
#define KP_EXPR_SUBQUERY_DUCKDB_LOAD_H

#include "expr/input.h"
#include "expr/subquery/duckdb/database.h"
#include "expr/tree.h"

KP_MUST_CHECK kp_status kp_load_container(kp_expr_input *input, const kp_expr *filter,
                                          kp_database *database, kp_error *error);

#endif

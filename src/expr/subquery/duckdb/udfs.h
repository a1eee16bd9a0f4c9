/* A UDF (user-defined function) is a tree that our interpreter computes in the midst of a query. In
 * SQL it is a call with the UDF's number, the columns and subqueries that it needs, and perhaps the
 * row's id. */
#ifndef KP_EXPR_SUBQUERY_DUCKDB_UDFS_H
#define KP_EXPR_SUBQUERY_DUCKDB_UDFS_H

#include "expr/subquery/duckdb/carriers.h"
#include "expr/subquery/subquery.h"
#include "expr/subquery/writer.h"

#include <pthread.h>

typedef struct kp_udf {
    const kp_expr *expr; /* the `slot` of each of its columns is a place among `inputs` */
    kp_exprs inputs;     /* for their types */
    bool is_key;
    bool has_row;
} kp_udf;

/* Zeroed at first, but for `input` and `lock`. */
typedef struct kp_udfs {
    const kp_expr_input *input;
    KP_VECTOR(kp_udf) all;

    pthread_mutex_t lock;
    struct kp_udf_lane *idle;
    struct kp_udf_failure *failures;
} kp_udfs;

/* Writes the start of the call. Each input follows, after ", ", and then ")". */
void kp_udf_begin(kp_query_writer *writer, kp_udf udf);

KP_MUST_CHECK bool kp_udfs_register(kp_udfs *udfs, duckdb_connection connection);

/* Whether DuckDB's message is that of a UDF, in which case this tells the failure. */
bool kp_udfs_explain(const kp_udfs *udfs, const char *message, kp_failure_place *place,
                     kp_error *error);

void kp_udfs_free(kp_udfs *udfs);

#endif

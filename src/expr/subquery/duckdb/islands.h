/* An island is a tree that our interpreter computes in the midst of a query. In SQL it is a call
 * with the island's number, the columns and subqueries that it needs, and perhaps the row's id. */
#ifndef KP_EXPR_SUBQUERY_DUCKDB_ISLANDS_H
#define KP_EXPR_SUBQUERY_DUCKDB_ISLANDS_H

#include "expr/subquery/duckdb/carriers.h"
#include "expr/subquery/subquery.h"
#include "expr/subquery/writer.h"

#include <pthread.h>

typedef struct kp_island {
    const kp_expr *expr; /* the `slot` of each of its columns is a place among `inputs` */
    kp_exprs inputs;     /* for their types */
    bool is_key;
    bool has_row;
} kp_island;

/* Zeroed at first, but for `input` and `lock`. */
typedef struct kp_islands {
    const kp_input *input;
    KP_VECTOR(kp_island) all;

    pthread_mutex_t lock;
    struct kp_island_lane *idle;
    struct kp_island_failure *failures;
} kp_islands;

/* Writes the start of the call. Each input follows, after ", ", and then ")". */
void kp_island_begin(kp_writer *writer, kp_island island);

KP_MUST_CHECK bool kp_islands_register(kp_islands *islands, duckdb_connection connection);

/* Whether DuckDB's message is that of an island, in which case this tells the failure. */
bool kp_islands_explain(const kp_islands *islands, const char *message, kp_failure_place *place,
                        kp_error *error);

void kp_islands_free(kp_islands *islands);

#endif

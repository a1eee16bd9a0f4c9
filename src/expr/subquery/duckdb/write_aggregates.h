/* Aggregates in DuckDB's SQL, for groups and for windows. */
#ifndef KP_EXPR_SUBQUERY_DUCKDB_WRITE_AGGREGATES_H
#define KP_EXPR_SUBQUERY_DUCKDB_WRITE_AGGREGATES_H

#include "expr/subquery/writer.h"

/* Whether the call's body needs every value in turn, as functions/statistics.c describes. */
static inline bool kp_needs_every_value(const kp_expr *call) {
    return call->body != NULL && call->args[0]->type.kind == KP_TYPE_DOUBLE;
}

/* How a call is written. */
typedef struct kp_gathering {
    const kp_expr *call;
    const kp_stage *stage;
    bool is_over;      /* with its window; else for each group */
    const char *guard; /* SQL that must also be true of a row; or NULL */
} kp_gathering;

void kp_write_aggregate(kp_query_writer *writer, kp_gathering how);

/* " OVER (...)", with the ties broken unless `keeps_ties` or the frame is a RANGE. */
void kp_write_over(kp_query_writer *writer, const kp_window_spec *window, bool has_frame,
                   bool keeps_ties);

#endif

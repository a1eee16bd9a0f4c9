/* A resolved filter as SQL. Every name in it is generated: the column at slot 2 of table 5 is
 * t5_c2, and t5_r puts that table's rows in order, which breaks all ties.
 *
 * write_query.c and write_condition.c walk the tree and write what any database understands. The
 * kp_dialect functions write the rest, and the folder duckdb has them. */
#ifndef KP_EXPR_SUBQUERY_WRITER_H
#define KP_EXPR_SUBQUERY_WRITER_H

#include "expr/subquery/walk.h"

/* Some parts are written several times, so nesting could make the text grow without measure. */
enum { KP_MOST_SQL_BYTES = 1 << 22 };

typedef struct kp_query_writer {
    kp_buffer sql; /* `failed` tells of any lack of memory */
    kp_arena arena;
    const kp_query *query; /* the one being written, or NULL for the filter itself */
    struct kp_udfs *udfs;
} kp_query_writer;

static inline void kp_write(kp_query_writer *writer, const char *sql) {
    kp_buffer_add(&writer->sql, sql);
}

static inline bool kp_writer_stopped(const kp_query_writer *writer) {
    return writer->sql.failed || writer->sql.size > KP_MOST_SQL_BYTES;
}

/* A query for the ids of the rows that the filter keeps. */
void kp_write_filter(kp_query_writer *writer, const kp_expr *filter);

typedef enum kp_output_form {
    KP_AS_VALUES,
    KP_AS_KEYS,
    KP_AS_TABLE, /* values, and the order of the rows */
} kp_output_form;

/* In parentheses, with only the outputs that are used. */
void kp_write_query(kp_query_writer *writer, const kp_query *query, kp_output_form form);

/* What orders the rows that go into a stage of the current query; for NULL, those of its result. */
void kp_write_row(kp_query_writer *writer, const kp_stage *stage);

/* The rows that go into a stage of the current query, as a table. */
void kp_write_input(kp_query_writer *writer, const kp_stage *stage);

/* Each key, with ", " after it. */
void kp_write_sort_keys(kp_query_writer *writer, kp_sort_keys keys);

/* Something that is true exactly when the condition is. */
void kp_write_condition(kp_query_writer *writer, const kp_expr *condition);

/* `is_negated` says that it stands under an odd number of NOTs, with only AND and OR between. */
void kp_write_subquery(kp_query_writer *writer, const kp_expr *subquery, bool is_negated);

/* The container, as table `number`. */
void kp_dialect_self(kp_query_writer *writer, size_t number);

void kp_dialect_value(kp_query_writer *writer, const kp_expr *expr);

/* A value that the database compares, groups and sorts as Spark does. */
void kp_dialect_key(kp_query_writer *writer, const kp_expr *expr);

/* Several keys as one: begin, then write each key and end it, with ", " between, then ")". */
void kp_dialect_begin_order(kp_query_writer *writer);
void kp_dialect_end_key(kp_query_writer *writer, bool descends, bool nulls_first);

/* Ends a SELECT so that no condition from further out is tested before its own. */
void kp_dialect_fence(kp_query_writer *writer);

void kp_dialect_aggregate(kp_query_writer *writer, const kp_expr *call);

/* A table of the rows that go into the current query's `windowing`, with its columns added. */
void kp_dialect_windows(kp_query_writer *writer);

#endif

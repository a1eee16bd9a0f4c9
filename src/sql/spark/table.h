/* What the parts of the Spark dialect share: a source's state, and its requests to the driver. */
#ifndef KP_SQL_SPARK_TABLE_H
#define KP_SQL_SPARK_TABLE_H

#include "sql/spark/options.h"
#include "sql/spark/session.h"
#include "sql/spark/sql.h"

/* A column as Spark has it, before `null_values` and `types`. */
typedef struct kp_spark_column {
    const char *name;
    const char *sql;
    kp_type type;
    const char *inferred; /* for JSON, where `sql` is a variant: its value as `type`; else NULL */
    const char *fault;    /* why no check can use it, or NULL */
    const char *gap;      /* a file with rows that is known to lack it, or NULL */
    const char *root;     /* SQL for the table's column, of which this may be a member */
    bool is_partition;
    bool are_gaps_sought;
    bool is_verified;
} kp_spark_column;

typedef struct kp_spark_table {
    kp_spark_session *session;
    kp_spark_session *own_session; /* or NULL */
    kp_spark_sql sql;
    const char *base;              /* the folder that file names start from, with its slash */
    const char *const *file_names; /* none for a table of the catalog */
    size_t file_count;
    kp_source listed;      /* its files as those of a local source, for history to leave out */
    kp_source *partitions; /* see gaps.c; or NULL */
    KP_VECTOR(kp_spark_column) columns; /* one for each of the remote's */
} kp_spark_table;

static inline kp_spark_table *kp_spark_of(const kp_source *source) {
    return source->state;
}

static inline kp_spark_sql *kp_spark_sql_of(const kp_source *source) {
    return &kp_spark_of(source)->sql;
}

/* Releases the request. The answer is valid until the next one; `answer` may be NULL. */
KP_MUST_CHECK kp_status kp_spark_request(kp_source *source, json_t *request, const json_t **answer,
                                         kp_error *error);

KP_MUST_CHECK kp_status kp_spark_query(kp_source *source, const char *sql, kp_cells_fn take,
                                       void *context, kp_error *error);

/* Copies the cells of a query's one row. They are all NULL if it has none. */
KP_MUST_CHECK kp_status kp_spark_query_row(kp_source *source, const char *sql, kp_text *cells,
                                           size_t count, kp_error *error);

/* 0 for NULL. */
static inline int64_t kp_spark_number(kp_text terminated) {
    return terminated.data != NULL ? strtoll(terminated.data, NULL, 10) : 0;
}

KP_MUST_CHECK kp_status kp_spark_pin(kp_source *source, kp_spark_pins which, kp_error *error);

/* A temporary view, whose columns are f0, f1 and so on. */
typedef struct kp_spark_view {
    const char *name;
    kp_type row; /* a struct */
} kp_spark_view;

/* From the answer to `table` or `read`. */
KP_MUST_CHECK kp_status kp_spark_take_view(kp_source *source, const json_t *answer,
                                           kp_spark_view *view, kp_error *error);

#endif

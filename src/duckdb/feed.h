/* Feeds a consumer from a DuckDB query. The consumer is called as a function within the query, so
 * it runs on DuckDB's scan threads and reads their vectors in place. */
#ifndef KP_DUCKDB_FEED_H
#define KP_DUCKDB_FEED_H

#include "duckdb/types.h"
#include "source/source.h"

typedef struct kp_feed_column {
    const char *sql;
    const kp_sql_type *type;          /* of the key */
    const kp_declared_type *declared; /* or NULL */
} kp_feed_column;

typedef struct kp_feed {
    const char *from;
    const char *condition;         /* one that lets DuckDB skip blocks, or NULL */
    const kp_feed_column *columns; /* one for each of the read's selections */

    /* The source's files that `from` reads, as `file_index` and `file_row_number`. */
    const size_t *files;
    size_t file_count;
    double share_of_row;

    uint64_t rows;        /* out: how many were fed */
    bool consumer_failed; /* out: the failure is not DuckDB's, and names its own place */
} kp_feed;

KP_MUST_CHECK kp_status kp_feed_run(kp_source *source, kp_feed *feed, const kp_read *read,
                                    kp_error *error);

#endif

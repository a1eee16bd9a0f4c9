/* A private DuckDB in memory, and the quoting that keeps users' text from being read as SQL. */
#ifndef KP_DUCKDB_DATABASE_H
#define KP_DUCKDB_DATABASE_H

#include "base/arena.h"

#include <duckdb.h>
#include <pthread.h>

typedef struct kp_database {
    duckdb_database instance;
    duckdb_connection connection;
    pthread_mutex_t turn; /* for threads that share the connection, and for `lost` */
    kp_error
        lost; /* why an object could not be read; DuckDB forgets an ETag once it has seen another */
    bool reaches_urls;
    bool reaches_s3;
} kp_database;

/* Loads DuckDB, so it comes before any other call of DuckDB's. Close the database even after a
 * failure. */
KP_MUST_CHECK kp_status kp_database_open(kp_database *database, size_t threads, size_t memory_limit,
                                         kp_error *error);

void kp_database_close(kp_database *database);

/* Runs a statement. A NULL `sql` is a failed buffer's, and gives KP_ERROR_MEMORY. */
KP_MUST_CHECK kp_status kp_database_run(kp_database *database, const char *sql, kp_error *error);

/* Told of each row of a query whose columns are all VARCHAR. */
typedef kp_status (*kp_result_row_fn)(void *context, const kp_text *cells, kp_error *error);

enum { KP_MOST_RESULT_COLUMNS = 9 };

KP_MUST_CHECK kp_status kp_database_query(kp_database *database, const char *sql,
                                          kp_result_row_fn take_row, void *context,
                                          kp_error *error);

typedef kp_status (*kp_result_chunk_fn)(void *context, duckdb_data_chunk chunk, kp_error *error);

/* For one query whose result may be too large to hold. */
KP_MUST_CHECK kp_status kp_database_stream(kp_database *database, const char *sql,
                                           kp_result_chunk_fn take_chunk, void *context,
                                           kp_error *error);

/* A cell that holds only digits, or 0 for NULL. */
uint64_t kp_number_in(kp_text cell);

/* Fills `error` from a message of DuckDB's, and returns its status. */
KP_MUST_CHECK kp_status kp_database_failure(const char *message, kp_error *error);

static inline kp_text kp_text_of_duckdb(const duckdb_string_t *string) {
    const uint32_t size = string->value.inlined.length;
    const bool is_inlined = size <= sizeof string->value.inlined.inlined;
    return (kp_text){is_inlined ? string->value.inlined.inlined : string->value.pointer.ptr, size};
}

void kp_sql_add_string(kp_buffer *sql, kp_text text);

/* A string that DuckDB takes as this file: not as a home folder, nor as a pattern. */
void kp_sql_add_path(kp_buffer *sql, const char *path);

#endif

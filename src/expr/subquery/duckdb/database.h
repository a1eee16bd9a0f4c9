/* A private DuckDB in memory, and the quoting that keeps users' text from being read as SQL. */
#ifndef KP_EXPR_SUBQUERY_DUCKDB_DATABASE_H
#define KP_EXPR_SUBQUERY_DUCKDB_DATABASE_H

#include "base/arena.h"

#include <duckdb.h>

typedef struct kp_database {
    duckdb_database instance;
    duckdb_connection connection;
} kp_database;

/* Loads DuckDB, so it comes before any other call of DuckDB's. Close the database even after a
 * failure. */
KP_MUST_CHECK kp_status kp_database_open(kp_database *database, size_t threads, size_t memory_limit,
                                         kp_error *error);

void kp_database_close(kp_database *database);

/* Runs a statement. A NULL `sql` is a failed buffer's, and gives KP_ERROR_MEMORY. */
KP_MUST_CHECK kp_status kp_database_run(kp_database *database, const char *sql, kp_error *error);

/* Fills `error` from a message of DuckDB's, and returns its status. */
KP_MUST_CHECK kp_status kp_database_failure(const char *message, kp_error *error);

static inline kp_text kp_text_of_duckdb(const duckdb_string_t *string) {
    const uint32_t size = string->value.inlined.length;
    const bool is_inlined = size <= sizeof string->value.inlined.inlined;
    return (kp_text){is_inlined ? string->value.inlined.inlined : string->value.pointer.ptr, size};
}

void kp_sql_add_string(kp_buffer *sql, kp_text text);

#endif

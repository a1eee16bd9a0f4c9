/* Statements on a store. */
#ifndef KP_STORE_SQL_H
#define KP_STORE_SQL_H

#include "base/vector.h"
#include "store/store.h"

#include <sqlite3.h>

struct kp_store {
    sqlite3 *database;
    char *path; /* as given */
    bool is_missing;
    int lock_file; /* or -1 */
    KP_VECTOR(sqlite3_stmt *) statements;
};

typedef struct kp_parameter {
    const char *text; /* NULL for SQL's NULL, or a number */
    int64_t number;
    bool is_number;
} kp_parameter;

typedef struct kp_statement {
    const char *sql; /* may be the NULL of a failed allocation */
    const kp_parameter *parameters;
    size_t parameter_count;
} kp_statement;

#define KP_TEXT(value) \
    { .text = (value) }
#define KP_NUMBER(value) \
    { .number = (int64_t)(value), .is_number = true }
#define KP_NUMBER_OR_NULL(value) \
    { .number = (int64_t)(value), .is_number = (value) != 0 }
#define KP_SQL(sql, ...)                                                              \
    (kp_statement) {                                                                  \
        sql, (kp_parameter[]){__VA_ARGS__}, KP_COUNT(((kp_parameter[]){__VA_ARGS__})) \
    }

typedef kp_status (*kp_sql_row_fn)(void *context, sqlite3_stmt *row, kp_error *error);

/* `take` may be NULL. */
KP_MUST_CHECK kp_status kp_sql_query(kp_store *store, kp_statement statement, kp_sql_row_fn take,
                                     void *context, kp_error *error);

KP_MUST_CHECK kp_status kp_sql_do(kp_store *store, kp_statement statement, kp_error *error);

/* Leaves `number` as it was when there is no row. */
KP_MUST_CHECK kp_status kp_sql_number(kp_store *store, kp_statement statement, int64_t *number,
                                      kp_error *error);

/* NULL when there is no row. */
KP_MUST_CHECK kp_status kp_sql_text(kp_store *store, kp_statement statement, kp_arena *arena,
                                    const char **text, kp_error *error);

/* Several statements, without parameters. */
KP_MUST_CHECK kp_status kp_sql_script(kp_store *store, const char *sql, kp_error *error);

/* Explains SQLite's last failure. */
KP_MUST_CHECK kp_status kp_sql_fail(const kp_store *store, kp_error *error);

/* Copies a column, or gives NULL for NULL. False when out of memory. */
KP_MUST_CHECK bool kp_sql_copy(sqlite3_stmt *row, int column, kp_arena *arena, const char **text);

#endif

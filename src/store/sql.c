#include "store/sql.h"

kp_status kp_sql_fail(const kp_store *store, kp_error *error) {
    const char *remedy = "restore it from a backup, or name another with --state";
    switch (sqlite3_errcode(store->database)) {
    case SQLITE_NOMEM:
        return KP_FAIL_MEMORY(error);
    case SQLITE_FULL:
    case SQLITE_IOERR:
        remedy = "see that its disk has room, and try again";
        break;
    case SQLITE_BUSY:
        remedy = "another process is writing to it; try again";
        break;
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        remedy = "see that it is a file, and that you may write to it and to its folder";
        break;
    default:
        break;
    }
    return KP_FAIL(error, KP_ERROR_SYSTEM, "can't use the state file %s: %s; %s", store->path,
                   sqlite3_errmsg(store->database), remedy);
}

enum { MOST_STATEMENTS = 200 };

/* A listing's statement varies with its filters, so a store that lives long must drop some. */
static void drop_idle_statements(kp_store *store) {
    size_t kept = 0;
    for (size_t index = 0; index < store->statements.count; index++) {
        if (sqlite3_stmt_busy(store->statements.items[index])) {
            store->statements.items[kept++] = store->statements.items[index];
        } else {
            (void)sqlite3_finalize(store->statements.items[index]);
        }
    }
    store->statements.count = kept;
}

/* A run repeats a few statements thousands of times. */
static kp_status prepare(kp_store *store, const char *sql, sqlite3_stmt **prepared,
                         kp_error *error) {
    for (size_t index = 0; index < store->statements.count; index++) {
        *prepared = store->statements.items[index];
        if (!sqlite3_stmt_busy(*prepared) && strcmp(sqlite3_sql(*prepared), sql) == 0) {
            return KP_OK;
        }
    }
    if (store->statements.count >= MOST_STATEMENTS) {
        drop_idle_statements(store);
    }
    KP_TRY_ALLOC(KP_RESERVE(store->statements, store->statements.count + 1), error);
    if (sqlite3_prepare_v2(store->database, sql, -1, prepared, NULL) != SQLITE_OK) {
        return kp_sql_fail(store, error);
    }
    store->statements.items[store->statements.count++] = *prepared;
    return KP_OK;
}

kp_status kp_sql_query(kp_store *store, kp_statement statement, kp_sql_row_fn take, void *context,
                       kp_error *error) {
    KP_TRY_ALLOC(statement.sql, error);
    sqlite3_stmt *prepared = NULL;
    KP_TRY(prepare(store, statement.sql, &prepared, error));
    int code = SQLITE_OK;
    for (size_t index = 0; code == SQLITE_OK && index < statement.parameter_count; index++) {
        const kp_parameter *given = &statement.parameters[index];
        code = given->is_number
                   ? sqlite3_bind_int64(prepared, (int)index + 1, given->number)
                   : sqlite3_bind_text(prepared, (int)index + 1, given->text, -1, SQLITE_STATIC);
    }
    kp_status status = KP_OK;
    while (status == KP_OK && (code == SQLITE_OK || code == SQLITE_ROW)) {
        code = sqlite3_step(prepared);
        status = code == SQLITE_ROW && take != NULL ? take(context, prepared, error) : KP_OK;
    }
    if (status == KP_OK && code != SQLITE_DONE) {
        status = kp_sql_fail(store, error);
    }
    (void)sqlite3_reset(prepared);
    (void)sqlite3_clear_bindings(prepared);
    return status;
}

kp_status kp_sql_do(kp_store *store, kp_statement statement, kp_error *error) {
    return kp_sql_query(store, statement, NULL, NULL, error);
}

static kp_status take_number(void *number, sqlite3_stmt *row, kp_error *error) {
    (void)error;
    *(int64_t *)number = sqlite3_column_int64(row, 0);
    return KP_OK;
}

kp_status kp_sql_number(kp_store *store, kp_statement statement, int64_t *number, kp_error *error) {
    return kp_sql_query(store, statement, take_number, number, error);
}

typedef struct text_taker {
    kp_arena *arena;
    const char **text;
} text_taker;

static kp_status take_text(void *context, sqlite3_stmt *row, kp_error *error) {
    const text_taker *taker = context;
    KP_TRY_ALLOC(kp_sql_copy(row, 0, taker->arena, taker->text), error);
    return KP_OK;
}

kp_status kp_sql_text(kp_store *store, kp_statement statement, kp_arena *arena, const char **text,
                      kp_error *error) {
    *text = NULL;
    return kp_sql_query(store, statement, take_text, &(text_taker){arena, text}, error);
}

kp_status kp_sql_script(kp_store *store, const char *sql, kp_error *error) {
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK
               ? KP_OK
               : kp_sql_fail(store, error);
}

bool kp_sql_copy(sqlite3_stmt *row, int column, kp_arena *arena, const char **text) {
    const char *held = (const char *)sqlite3_column_text(row, column);
    *text = held != NULL ? kp_arena_string(arena, held) : NULL;
    return *text != NULL || sqlite3_column_type(row, column) == SQLITE_NULL;
}

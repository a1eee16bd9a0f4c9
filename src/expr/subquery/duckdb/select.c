/* Running a filter in a DuckDB of its own, which has no way to any file. */
#include "expr/subquery/duckdb/load.h"
#include "expr/subquery/duckdb/udfs.h"

#include <time.h>

static const char *const SETTINGS = "SET preserve_insertion_order = false;"
                                    "SET autoload_known_extensions = false;"
                                    "SET enable_external_access = false;"
                                    "SET lock_configuration = true";

typedef struct selecting {
    kp_expr_input *input;
    const kp_expr *filter;
    kp_database database;
    kp_udfs udfs;
    kp_query_writer writer;
    duckdb_prepared_statement statement;
    duckdb_pending_result pending;
    duckdb_result result;
    kp_failure_place *place;
    kp_error *error;
} selecting;

typedef struct suspects {
    const kp_expr *last;
    size_t count;
} suspects;

/* Finds the scalar subqueries that may have several rows. */
static bool note_suspects(void *context, kp_expr **place) {
    suspects *found = context;
    const kp_expr *expr = *place;
    if (kp_is_subquery(expr)) {
        const kp_query *query = expr->query;
        const bool has_one_row = query->from == NULL ||
                                 (query->grouping.exists && query->grouping.keys.count == 0) ||
                                 (query->limit != NULL && query->limit->value.integer <= 1);
        if (expr->use == KP_SUBQUERY_SCALAR && !has_one_row &&
            (found->last == NULL || found->last->query != query)) {
            found->last = expr;
            found->count++;
        }
        kp_each_clause(expr->query, note_suspects, found);
    }
    return kp_each_child(expr, note_suspects, found);
}

static kp_status explain(selecting *own, const char *message) {
    kp_error *error = own->error;
    if (message == NULL || strstr(message, "Out of Memory") != NULL) {
        return KP_FAIL_MEMORY(error);
    }
    if (kp_udfs_explain(&own->udfs, message, own->place, error)) {
        return error->status;
    }
    if (strstr(message, "More than one row") != NULL) {
        suspects found = {0};
        note_suspects(&found, (kp_expr **)&own->filter);
        own->place->expr = found.count == 1 ? found.last : NULL;
        return KP_FAIL(error, KP_ERROR_DATA,
                       "a subquery that stands for one value has more than one row; use IN, an "
                       "aggregate such as max(), or LIMIT 1");
    }
    if (strstr(message, "Overflow") != NULL) {
        return KP_FAIL(error, KP_ERROR_DATA,
                       "a sum or the bound of a frame overflows; cast the values to DOUBLE");
    }
    if (kp_database_failure(message, error) == KP_ERROR_DATA) {
        error->status = KP_ERROR_USAGE;
        kp_error_prefix(error, "this form of subquery is not supported; write it another way: ");
    }
    return error->status;
}

/* This thread is one of DuckDB's workers, and asks between tasks whether to go on. */
static kp_status execute(selecting *own, const char *sql) {
    if (duckdb_prepare(own->database.connection, sql, &own->statement) != DuckDBSuccess) {
        return explain(own, duckdb_prepare_error(own->statement));
    }
    duckdb_pending_state state = duckdb_pending_prepared(own->statement, &own->pending) == 0
                                     ? DUCKDB_PENDING_RESULT_NOT_READY
                                     : DUCKDB_PENDING_ERROR;
    while (state != DUCKDB_PENDING_RESULT_READY && state != DUCKDB_PENDING_ERROR) {
        const kp_status status = own->input->poll(own->input->context, own->error);
        if (status != KP_OK) {
            duckdb_interrupt(own->database.connection);
            return status;
        }
        if (state == DUCKDB_PENDING_NO_TASKS_AVAILABLE) {
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
        }
        state = duckdb_pending_execute_task(own->pending);
    }
    if (state == DUCKDB_PENDING_ERROR) {
        return explain(own, duckdb_pending_error(own->pending));
    }
    return duckdb_execute_pending(own->pending, &own->result) == DuckDBSuccess
               ? KP_OK
               : explain(own, duckdb_result_error(&own->result));
}

static void take_rows(duckdb_result result, kp_row_set *kept) {
    for (duckdb_data_chunk chunk; (chunk = duckdb_fetch_chunk(result)) != NULL;) {
        const kp_row_id *ids = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
        const size_t count = duckdb_data_chunk_get_size(chunk);
        for (size_t index = 0; index < count; index++) {
            kp_row_set_add(kept, ids[index]);
        }
        duckdb_destroy_data_chunk(&chunk);
    }
}

static kp_status select_rows(selecting *own, kp_row_set *kept) {
    kp_error *error = own->error;
    kp_write_filter(&own->writer, own->filter);
    const char *sql = kp_buffer_string(&own->writer.sql);
    KP_TRY_ALLOC(sql, error);
    if (kp_writer_stopped(&own->writer)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "the filter's subqueries are too many or too deeply nested; use fewer");
    }
    const kp_source *source = own->input->source;
    KP_TRY(
        kp_database_open(&own->database, source->setup.threads, source->setup.memory_limit, error));
    KP_TRY(kp_database_run(&own->database, SETTINGS, error));
    KP_TRY_ALLOC(kp_udfs_register(&own->udfs, own->database.connection), error);
    KP_TRY(kp_load_container(own->input, own->filter, &own->database, error));
    KP_TRY(execute(own, sql));
    KP_TRY_ALLOC(kp_row_set_init(kept, source->file_rows, source->file_count), error);
    take_rows(own->result, kept);
    return KP_OK;
}

kp_status kp_subquery_select(kp_expr_input *input, const kp_expr *filter, kp_row_set *kept,
                             kp_failure_place *place, kp_error *error) {
    selecting own = {.input = input,
                     .filter = filter,
                     .udfs.input = input,
                     .udfs.lock = PTHREAD_MUTEX_INITIALIZER,
                     .writer.udfs = &own.udfs,
                     .place = place,
                     .error = error};
    *place = (kp_failure_place){.row = KP_NO_ROW};
    const kp_status status = select_rows(&own, kept);
    duckdb_destroy_result(&own.result);
    duckdb_destroy_pending(&own.pending);
    duckdb_destroy_prepare(&own.statement);
    kp_database_close(&own.database);
    kp_udfs_free(&own.udfs);
    kp_buffer_free(&own.writer.sql);
    /* The node that failed may be a UDF's copy, so those must outlive this call. */
    kp_arena_adopt(&input->source->arena, &own.writer.arena);
    return status;
}

/* A table function gives DuckDB the rows as text, and the query casts each column back. */
#include "engine/export_query.h"

#include "duckdb/types.h"

enum { CHUNK_BYTES = 1 << 20 };

typedef struct writing {
    const kp_export *rows;
    kp_error failure;
} writing;

static void bind_columns(duckdb_bind_info info) {
    const writing *job = duckdb_bind_get_extra_info(info);
    duckdb_logical_type text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    for (size_t column = 0; column < job->rows->column_count; column++) {
        char name[32];
        (void)snprintf(name, sizeof name, "c%zu", column);
        duckdb_bind_add_result_column(info, name, text);
    }
    duckdb_destroy_logical_type(&text);
}

static void begin(duckdb_init_info info) {
    (void)info;
}

static void give_rows(duckdb_function_info info, duckdb_data_chunk output) {
    writing *job = duckdb_function_get_extra_info(info);
    size_t count = 0;
    for (size_t bytes = 0; count < duckdb_vector_size() && bytes < CHUNK_BYTES; count++) {
        const kp_text *cells = NULL;
        if (job->rows->next(job->rows->context, &cells, &job->failure) != KP_OK) {
            duckdb_function_set_error(info, "stopped");
        }
        if (cells == NULL) {
            break;
        }
        for (size_t column = 0; column < job->rows->column_count; column++) {
            duckdb_vector vector = duckdb_data_chunk_get_vector(output, column);
            if (cells[column].data != NULL) {
                duckdb_vector_assign_string_element_len(vector, count, cells[column].data,
                                                        cells[column].size);
            } else {
                duckdb_vector_ensure_validity_writable(vector);
                duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), count);
            }
            bytes += cells[column].size;
        }
    }
    duckdb_data_chunk_set_size(output, count);
}

static bool register_function(kp_database *database, writing *job) {
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "kp_rows");
    duckdb_table_function_set_extra_info(function, job, NULL);
    duckdb_table_function_set_bind(function, bind_columns);
    duckdb_table_function_set_init(function, begin);
    duckdb_table_function_set_function(function, give_rows);
    const duckdb_state state = duckdb_register_table_function(database->connection, function);
    duckdb_destroy_table_function(&function);
    return state == DuckDBSuccess;
}

void kp_export_add_select(const kp_export *rows, kp_buffer *sql) {
    kp_buffer_add(sql, "SELECT ");
    for (size_t column = 0; column < rows->column_count; column++) {
        const kp_sql_type *type = rows->columns[column].stored_type;
        kp_buffer_printf(sql, "c%zu::", column);
        kp_sql_add_type(sql, type != NULL ? type : &(kp_sql_type){.id = DUCKDB_TYPE_VARCHAR});
        kp_buffer_add(sql, " AS ");
        kp_sql_add_name(sql, rows->columns[column].name);
        kp_buffer_add(sql, ", ");
    }
    kp_buffer_add(sql, "FROM kp_rows()");
}

kp_status kp_export_query(const kp_export *rows, const char *sql, kp_database *database,
                          duckdb_result *result, kp_error *error) {
    writing job = {.rows = rows};
    KP_TRY(kp_database_verify_width(rows->column_count, error));
    KP_TRY(kp_database_open(database, 1, rows->setup->memory_limit, error));
    KP_TRY_ALLOC(sql != NULL && register_function(database, &job), error);
    kp_database_use_utc(database);
    if (duckdb_query(database->connection, sql, result) == DuckDBSuccess) {
        return KP_OK;
    }
    if (job.failure.status == KP_OK) {
        return kp_database_failure(duckdb_result_error(result), error);
    }
    *error = job.failure;
    return error->status;
}

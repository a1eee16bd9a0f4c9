/* DuckDB writes the file, on one thread. */
#include "engine/export_query.h"

enum { ROW_GROUP_BYTES = 8 << 20, MOST_GROUP_ROWS = 122880 };

static void write_query(const kp_export *rows, const char *path, kp_buffer *sql) {
    kp_buffer_add(sql, "COPY (");
    kp_export_add_select(rows, sql);
    kp_buffer_add(sql, ") TO ");
    kp_sql_add_path(sql, path, false);
    /* A row group is held in memory, with 16 bytes more for each cell. */
    const size_t group_rows = ROW_GROUP_BYTES / (rows->row_size + 16 * rows->column_count) + 1;
    kp_buffer_printf(sql, " (FORMAT parquet, ROW_GROUP_SIZE %zu, USE_TMP_FILE false)",
                     KP_MIN(group_rows, (size_t)MOST_GROUP_ROWS));
}

kp_status kp_export_parquet(const kp_export *rows, const char *path, kp_error *error) {
    kp_database database = {0};
    duckdb_result result = {0};
    kp_buffer sql = {0};
    write_query(rows, path, &sql);
    const kp_status status =
        kp_export_query(rows, kp_buffer_string(&sql), &database, &result, error);
    kp_buffer_free(&sql);
    duckdb_destroy_result(&result);
    kp_database_close(&database);
    return status;
}

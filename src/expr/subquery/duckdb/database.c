#include "expr/subquery/duckdb/database.h"

#include "base/memory.h"
#include "base/on_demand.h"

kp_status kp_database_failure(const char *message, kp_error *error) {
    if (message == NULL || strcmp(message, "Out of Memory") == 0) {
        return KP_FAIL_MEMORY(error);
    }
    static const char *const lacks[] = {"Out of Memory", "Failed to append: could not allocate",
                                        "Failed to append: failed to "};
    bool is_lack = false;
    for (size_t index = 0; index < KP_COUNT(lacks); index++) {
        is_lack |= strncmp(message, lacks[index], strlen(lacks[index])) == 0;
    }
    if (is_lack) {
        return KP_FAIL_LIMIT(error, "a subquery, or reading or writing rows this wide,",
                             ", or use fewer --threads");
    }
    /* The first line has the cause, after the name of DuckDB's class for it; the rest quotes SQL
     * that the user never saw. */
    const size_t line = strcspn(message, "\n");
    const char *label = memmem(message, line, " Error: ", strlen(" Error: "));
    const size_t start = label != NULL ? (size_t)(label - message) + strlen(" Error: ") : 0;
    const kp_text cause = {message + start, line - start};
    return KP_FAIL(error, KP_ERROR_DATA, "%.*s", (int)cause.size, cause.data);
}

kp_status kp_database_open(kp_database *database, size_t threads, size_t memory_limit,
                           kp_error *error) {
    KP_TRY(kp_library_load(&kp_library_duckdb, "DuckDB", error));
    kp_arena arena = {0};
    const char *const settings[][2] = {
        {"threads", kp_arena_printf(&arena, "%zu", threads)},
        {"max_memory", kp_arena_printf(&arena, "%zuB", kp_memory_for_reading(memory_limit))},
        /* Its temporary files have names, and would outlive a process that is killed. */
        {"temp_directory", ""},
        {"autoinstall_known_extensions", "false"},
    };
    duckdb_config config = NULL;
    bool configured = duckdb_create_config(&config) == DuckDBSuccess;
    for (size_t index = 0; configured && index < KP_COUNT(settings); index++) {
        configured = settings[index][1] != NULL &&
                     duckdb_set_config(config, settings[index][0], settings[index][1]) == 0;
    }
    char *message = NULL;
    const bool opened = configured &&
                        duckdb_open_ext(NULL, &database->instance, config, &message) == 0 &&
                        duckdb_connect(database->instance, &database->connection) == 0;
    const kp_status status = opened ? KP_OK : kp_database_failure(message, error);
    duckdb_free(message);
    duckdb_destroy_config(&config);
    kp_arena_free(&arena);
    return status;
}

void kp_database_close(kp_database *database) {
    duckdb_disconnect(&database->connection);
    duckdb_close(&database->instance);
}

kp_status kp_database_run(kp_database *database, const char *sql, kp_error *error) {
    KP_TRY_ALLOC(sql, error);
    duckdb_result result;
    const kp_status status = duckdb_query(database->connection, sql, &result) == DuckDBSuccess
                                 ? KP_OK
                                 : kp_database_failure(duckdb_result_error(&result), error);
    duckdb_destroy_result(&result);
    return status;
}

void kp_sql_add_string(kp_buffer *sql, kp_text text) {
    if (text.size == 0 || memchr(text.data, '\0', text.size) == NULL) {
        kp_buffer_add_quoted(sql, text, '\'');
        return;
    }
    /* A statement ends at a zero byte. */
    kp_buffer_add(sql, "decode(unhex('");
    for (size_t at = 0; at < text.size; at++) {
        kp_buffer_printf(sql, "%02x", (unsigned char)text.data[at]);
    }
    kp_buffer_add(sql, "'))");
}

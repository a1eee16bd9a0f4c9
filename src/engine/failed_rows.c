/* The ids of the failed rows go into a table, which DuckDB joins to the source and writes out. */
#include "engine/failed_rows.h"

#include "base/output_file.h"
#include "engine/examples.h"
#include "source/duckdb/text_function.h"

#include <inttypes.h>
#include <sys/stat.h>

#define PLACEHOLDER "{container}"

typedef struct output_format {
    const char *ending;
    const char *options;
    bool is_json;
    bool opens_in_spreadsheets;
} output_format;

static const output_format *format_of(const char *path) {
    static const output_format formats[] = {
        {".csv", "FORMAT csv, HEADER", false, true},
        {".jsonl", "FORMAT json", true, false},
        {".ndjson", "FORMAT json", true, false},
        {".parquet", "FORMAT parquet", false, false},
    };
    for (size_t index = 0; index < KP_COUNT(formats); index++) {
        if (kp_ends_with(path, formats[index].ending)) {
            return &formats[index];
        }
    }
    return NULL;
}

/* A container's name can't lead to another folder. */
static const char *path_for(const char *pattern, const kp_container *container, kp_arena *arena) {
    kp_buffer path = {0};
    for (const char *at = pattern; *at != '\0'; at++) {
        if (strncmp(at, PLACEHOLDER, strlen(PLACEHOLDER)) != 0) {
            kp_buffer_add_byte(&path, *at);
            continue;
        }
        for (const char *byte = container->name; *byte != '\0'; byte++) {
            const bool leads_away = *byte == '/' || (*byte == '.' && byte == container->name);
            kp_buffer_append(&path, leads_away ? "_" : byte, 1);
        }
        at += strlen(PLACEHOLDER) - 1;
    }
    return kp_arena_take(arena, &path);
}

static kp_status refuse_shared_paths(const char *pattern, const kp_report *report, kp_arena *arena,
                                     kp_error *error) {
    const kp_result *results = report->results.items;
    const char **paths = KP_NEW(arena, const char *, report->results.count);
    KP_TRY_ALLOC(paths, error);
    for (size_t index = 0; index < report->results.count; index++) {
        paths[index] = path_for(pattern, results[index].container, arena);
        KP_TRY_ALLOC(paths[index], error);
        for (size_t earlier = 0; earlier < index; earlier++) {
            if (results[earlier].container != results[index].container &&
                strcmp(paths[earlier], paths[index]) == 0) {
                return KP_FAIL(error, KP_ERROR_USAGE,
                               "the failed rows of '%s' and '%s' would both go to %s; put "
                               "%s in the name, and give the containers different names",
                               results[earlier].container->name, results[index].container->name,
                               paths[index], PLACEHOLDER);
            }
        }
    }
    return KP_OK;
}

kp_status kp_failed_rows_validate(const char *pattern, const kp_report *report, kp_error *error) {
    if (format_of(pattern) == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "can't tell what format the failed rows in %s should have; end the name in "
                       ".csv, .jsonl or .parquet",
                       pattern);
    }
    kp_arena arena = {0};
    const kp_status status = refuse_shared_paths(pattern, report, &arena, error);
    kp_arena_free(&arena);
    return status;
}

static kp_status refuse_own_input(const kp_source *source, const char *path, kp_error *error) {
    struct stat output;
    struct stat input;
    for (size_t file = 0; file < source->file_count && stat(path, &output) == 0; file++) {
        if (stat(source->files[file], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino) {
            return KP_FAIL(error, KP_ERROR_USAGE,
                           "the failed rows would replace %s, which is part of the data; write "
                           "them somewhere else",
                           source->files[file]);
        }
    }
    return KP_OK;
}

/* `group` counts from 1, and is 0 for rows that fail on their own. */
static bool append_rows(duckdb_appender table, size_t task, size_t group, const kp_row_id *rows,
                        size_t count) {
    bool appended = true;
    for (size_t index = 0; appended && index < count; index++) {
        appended = duckdb_append_int64(table, (int64_t)task) == DuckDBSuccess &&
                   duckdb_append_int64(table, (int64_t)group) == DuckDBSuccess &&
                   duckdb_append_int64(table, (int64_t)rows[index]) == DuckDBSuccess &&
                   duckdb_appender_end_row(table) == DuckDBSuccess;
    }
    return appended;
}

static kp_status load_ids(const kp_task *tasks, size_t count, kp_error *error) {
    kp_database *database = tasks->source->database;
    KP_TRY(kp_database_run(
        database, "CREATE TABLE failed (task BIGINT, \"group\" BIGINT, kp_row BIGINT)", error));
    duckdb_appender table = NULL;
    bool loaded = duckdb_appender_create(database->connection, NULL, "failed", &table) == 0;
    for (size_t index = 0; loaded && index < count; index++) {
        const kp_task *task = &tasks[index];
        loaded = append_rows(table, index, 0, task->failing.rows.items, task->failing.rows.count);
        for (size_t at = 0; loaded && task->groups != NULL && at < task->groups->largest.count;
             at++) {
            const kp_found_group *group = &task->groups->largest.items[at];
            loaded = append_rows(table, index, at + 1, group->rows, group->row_count);
        }
    }
    const kp_status status = loaded && duckdb_appender_close(table) == DuckDBSuccess
                                 ? KP_OK
                                 : kp_database_failure(duckdb_appender_error(table), error);
    duckdb_appender_destroy(&table);
    return status;
}

/* A cell that starts like a formula gets an apostrophe, unless it is just a signed number. */
static const char inert_macro[] =
    "CREATE MACRO inert(cell) AS CASE WHEN regexp_matches(cell::VARCHAR, '^[=+\\-@\\t\\r]') "
    "AND NOT regexp_full_match(cell::VARCHAR, '[+\\-](\\d+\\.?\\d*|\\.\\d+)([eE][+\\-]?\\d+)?') "
    "THEN '''' || cell::VARCHAR ELSE cell::VARCHAR END";

static void add_heading(kp_buffer *sql, const char *name, const output_format *format) {
    const bool is_formula = name[0] != '\0' && strchr("=+-@\t\r", name[0]) != NULL;
    kp_buffer heading = {0};
    kp_buffer_printf(&heading, "%s%s", is_formula && format->opens_in_spreadsheets ? "'" : "",
                     name[0] != '\0' ? name : "_unnamed");
    sql->failed |= heading.failed;
    kp_buffer_add(sql, " AS ");
    kp_sql_add_name(sql, kp_buffer_string(&heading) != NULL ? heading.data : "");
    kp_buffer_free(&heading);
}

/* A file's name need not be UTF-8, but a cell must. */
static void add_file_name(kp_buffer *sql, const char *name) {
    kp_buffer valid = {0};
    for (kp_text rest = kp_text_of(name); rest.size > 0;) {
        const size_t size = kp_text_valid_prefix(rest);
        kp_buffer_append(&valid, rest.data, size);
        kp_buffer_add(&valid, size < rest.size ? "\uFFFD" : "");
        const size_t taken = KP_MIN(size + 1, rest.size);
        rest = (kp_text){rest.data + taken, rest.size - taken};
    }
    sql->failed |= valid.failed;
    kp_sql_add_string(sql, kp_buffer_text(&valid));
    kp_buffer_free(&valid);
}

static void add_columns(kp_buffer *sql, const kp_task *tasks, size_t count,
                        const output_format *format) {
    const kp_source *source = tasks->source;
    const char *guard = format->opens_in_spreadsheets ? "inert" : "";
    kp_buffer_printf(sql, "%s([", guard);
    for (size_t index = 0; index < count; index++) {
        kp_sql_add_string(sql, kp_text_of(tasks[index].result->check.name));
        kp_buffer_add(sql, ", ");
    }
    kp_buffer_printf(
        sql, "][failed.task + 1]) AS _check, nullif(failed.\"group\", 0) AS _group, %s([", guard);
    for (size_t file = 0; file < source->file_count; file++) {
        add_file_name(sql, source->files[file]);
        kp_buffer_add(sql, ", ");
    }
    kp_buffer_printf(sql,
                     "][(failed.kp_row >> %d) + 1]) AS _file, "
                     "(failed.kp_row & %" PRIu64 ") + 1 AS _row",
                     KP_ROW_BITS, kp_row_in_file(KP_NO_ROW));
    for (size_t column = 0; column < source->column_count; column++) {
        kp_buffer_printf(sql, ", %s(data.c%zu)", guard, column);
        add_heading(sql, source->columns[column]->name, format);
    }
}

static kp_status copy_rows(const kp_task *tasks, size_t count, const kp_row_set *rows,
                           const char *draft, kp_error *error) {
    kp_source *source = tasks->source;
    const output_format *format = format_of(tasks->engine->options.failed_rows);
    if (source->methods->find_columns != NULL) {
        KP_TRY(source->methods->find_columns(source, rows, error));
    }
    KP_TRY(kp_source_need_database(source, error));
    kp_database_use_utc(source->database);
    KP_TRY(kp_database_run(source->database, inert_macro, error));
    KP_TRY(load_ids(tasks, count, error));

    kp_buffer sql = {0};
    kp_buffer_add(&sql, "COPY (SELECT ");
    add_columns(&sql, tasks, count, format);
    kp_buffer_add(&sql, " FROM (");
    kp_status status = source->methods->relation(source, rows, format->is_json, &sql, error);
    kp_buffer_add(&sql, ") AS data JOIN failed USING (kp_row) "
                        "ORDER BY failed.task, failed.\"group\", failed.kp_row) TO ");
    kp_sql_add_path(&sql, draft, false);
    kp_buffer_printf(&sql, " (%s, USE_TMP_FILE false)", format->options);
    if (status == KP_OK) {
        status = kp_database_run(source->database, kp_buffer_string(&sql), error);
    }
    kp_buffer_free(&sql);
    return kp_text_function_end(source->database, status, error);
}

kp_status kp_failed_rows_write(const kp_task *tasks, size_t count, kp_error *error) {
    kp_source *source = tasks->source;
    const char *path =
        path_for(tasks->engine->options.failed_rows, source->container, &source->arena);
    KP_TRY_ALLOC(path, error);
    KP_TRY(refuse_own_input(source, path, error));
    KP_TRY(kp_progress_begin(&tasks->engine->progress, "Writing the failed rows of",
                             source->container->name, error));
    kp_output_file file;
    KP_TRY(kp_output_file_begin(&file, path, error));
    kp_row_set rows;
    const kp_status status = kp_found_rows(tasks, count, false, &rows)
                                 ? copy_rows(tasks, count, &rows, file.draft, error)
                                 : KP_FAIL_MEMORY(error);
    kp_row_set_free(&rows);
    if (status != KP_OK) {
        kp_error_prefix(error, "can't write the failed rows to %s: ", path);
    }
    return kp_output_file_finish(&file, status, error);
}

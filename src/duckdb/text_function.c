#include "duckdb/text_function.h"

#include <stdatomic.h>

enum { ROW_COLUMN, LINE_COLUMN, FIRST_TEXT_COLUMN };

static const double SHARE_UNIT = 0x1p-40;

/* One use of the function in a query. */
typedef struct use {
    struct use *earlier;
    kp_text_scan *scan;
    size_t column_count;
    size_t columns[]; /* those that the query wants, then the text columns among them */
} use;

typedef struct kp_text_function {
    kp_text_table *table;
    const kp_row_set *rows;
    size_t threads;
    _Atomic(use *) uses;
    _Atomic(uint64_t) share;
} text_function;

static void add_column(duckdb_bind_info info, const char *name, duckdb_type id) {
    duckdb_logical_type type = duckdb_create_logical_type(id);
    duckdb_bind_add_result_column(info, name, type);
    duckdb_destroy_logical_type(&type);
}

static void bind_columns(duckdb_bind_info info) {
    const text_function *function = duckdb_bind_get_extra_info(info);
    size_t count = 0;
    kp_text_table_columns(function->table, &count);
    add_column(info, "kp_row", DUCKDB_TYPE_BIGINT);
    add_column(info, "kp_line", DUCKDB_TYPE_BIGINT);
    for (size_t column = 0; column < count; column++) {
        char name[32];
        (void)snprintf(name, sizeof name, "c%zu", column);
        add_column(info, name, DUCKDB_TYPE_VARCHAR);
    }
}

static void begin_scan(duckdb_init_info info) {
    text_function *function = duckdb_init_get_extra_info(info);
    const size_t count = duckdb_init_get_column_count(info);
    use *own = calloc(1, sizeof *own + 2 * count * sizeof(size_t));
    if (own == NULL) {
        duckdb_init_set_error(info, "Out of Memory");
        return;
    }
    size_t table_columns = 0;
    kp_text_table_columns(function->table, &table_columns);
    size_t text_count = 0;
    own->column_count = count;
    for (size_t index = 0; index < count; index++) {
        /* A query that needs no column asks for a row id of DuckDB's own. */
        const size_t column = duckdb_init_get_column_index(info, index);
        own->columns[index] = column < FIRST_TEXT_COLUMN + table_columns ? column : ROW_COLUMN;
        if (own->columns[index] >= FIRST_TEXT_COLUMN) {
            own->columns[count + text_count++] = column - FIRST_TEXT_COLUMN;
        }
    }
    kp_error error;
    if (kp_text_scan_begin(function->table, own->columns + count, text_count, function->rows,
                           &own->scan, &error) != KP_OK) {
        duckdb_init_set_error(info, error.message);
        free(own);
        return;
    }
    own->earlier = atomic_exchange(&function->uses, own);
    duckdb_init_set_init_data(info, own, NULL);
    duckdb_init_set_max_threads(info, function->threads);
}

/* A thread's set-up can't reach the scan, so the thread asks for its cursor later. */
static void begin_thread(duckdb_init_info info) {
    void *room = calloc(1, sizeof(kp_text_cursor *));
    duckdb_init_set_init_data(info, room, free);
    if (room == NULL) {
        duckdb_init_set_error(info, "Out of Memory");
    }
}

/* Long cells are not copied: DuckDB is done with a chunk before its thread asks for the next. */
static void give_cells(const kp_column *column, size_t count, duckdb_vector vector) {
    duckdb_string_t *strings = duckdb_vector_get_data(vector);
    for (size_t row = 0; row < count; row++) {
        const kp_text cell = kp_column_is_null(column, row) ? kp_text_of("") : column->texts[row];
        duckdb_string_t string = {.value.inlined.length = (uint32_t)cell.size};
        if (cell.size <= sizeof string.value.inlined.inlined) {
            memcpy(string.value.inlined.inlined, cell.data, cell.size);
        } else {
            memcpy(string.value.pointer.prefix, cell.data, sizeof string.value.pointer.prefix);
            string.value.pointer.ptr = (char *)cell.data;
        }
        strings[row] = string;
    }
    if (column->valid != NULL) {
        duckdb_vector_ensure_validity_writable(vector);
        memcpy(duckdb_vector_get_validity(vector), column->valid,
               (count + 63) / 64 * sizeof(uint64_t));
    }
}

static void give_rows(duckdb_function_info info, duckdb_data_chunk output) {
    text_function *function = duckdb_function_get_extra_info(info);
    const use *own = duckdb_function_get_init_data(info);
    kp_text_cursor **cursor = (kp_text_cursor **)duckdb_function_get_local_init_data(info);
    if (*cursor == NULL) {
        *cursor = kp_text_scan_cursor(own->scan);
    }
    if (*cursor == NULL) {
        duckdb_function_set_error(info, "Out of Memory");
        return;
    }
    kp_batch batch = {0};
    kp_text_cursor_next(*cursor, &batch);
    const kp_column *next_text = batch.columns;
    for (size_t index = 0; index < own->column_count && batch.count > 0; index++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(output, index);
        if (own->columns[index] >= FIRST_TEXT_COLUMN) {
            give_cells(next_text++, batch.count, vector);
            continue;
        }
        uint64_t *numbers = duckdb_vector_get_data(vector);
        for (size_t row = 0; row < batch.count; row++) {
            numbers[row] = own->columns[index] == ROW_COLUMN ? kp_batch_row(&batch, row)
                                                             : kp_text_cursor_line(*cursor, row);
        }
    }
    function->share += (uint64_t)(batch.share / SHARE_UNIT);
    duckdb_data_chunk_set_size(output, batch.count);
}

static bool register_function(kp_database *database, text_function *state) {
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, "kp_text");
    duckdb_table_function_set_extra_info(function, state, NULL);
    duckdb_table_function_set_bind(function, bind_columns);
    duckdb_table_function_set_init(function, begin_scan);
    duckdb_table_function_set_local_init(function, begin_thread);
    duckdb_table_function_set_function(function, give_rows);
    duckdb_table_function_supports_projection_pushdown(function, true);
    const duckdb_state registered = duckdb_register_table_function(database->connection, function);
    duckdb_destroy_table_function(&function);
    return registered == DuckDBSuccess;
}

kp_status kp_text_function_begin(kp_source *source, kp_text_table *table, const kp_row_set *rows,
                                 kp_error *error) {
    KP_TRY(kp_source_need_database(source, error));
    kp_database *database = source->database;
    if (database->text_function == NULL) {
        text_function *function = KP_NEW(&source->arena, text_function, 1);
        KP_TRY_ALLOC(function != NULL && register_function(database, function), error);
        database->text_function = function;
    }
    database->text_function->table = table;
    database->text_function->rows = rows;
    database->text_function->threads = source->setup.threads;
    database->text_function->share = 0;
    return KP_OK;
}

kp_status kp_text_function_end(kp_database *database, kp_status status, kp_error *error) {
    text_function *function = database->text_function;
    use *own = function != NULL ? atomic_exchange(&function->uses, NULL) : NULL;
    while (own != NULL) {
        kp_error failure;
        if (kp_text_scan_end(own->scan, &failure) != KP_OK) {
            *error = failure;
            status = failure.status;
        }
        use *earlier = own->earlier;
        free(own);
        own = earlier;
    }
    return status;
}

double kp_text_function_take_share(const kp_database *database) {
    return (double)atomic_exchange(&database->text_function->share, 0) * SHARE_UNIT;
}

#include "formats/workbook/sheet.h"

#include "duckdb/database.h"
#include "duckdb/extensions.h"

#include <inttypes.h>

static void add_call(kp_buffer *sql, const kp_sheet *sheet, const char *name) {
    kp_buffer_add(sql, "FROM read_xlsx(");
    kp_sql_add_path(sql, sheet->path);
    if (name != NULL) {
        kp_buffer_add(sql, ", sheet = ");
        kp_sql_add_string(sql, kp_text_of(name));
    }
}

static void add_column_name(kp_buffer *sql, size_t number) {
    if (number > 0) {
        add_column_name(sql, (number - 1) / 26);
        kp_buffer_add_byte(sql, (char)('A' + (number - 1) % 26));
    }
}

static void add_range(kp_buffer *sql, const kp_sheet *sheet, size_t width, uint64_t first,
                      uint64_t last) {
    add_call(sql, sheet, sheet->source->container->sheet);
    kp_buffer_printf(sql, ", header = false, stop_at_empty = false, range = 'A%" PRIu64 ":", first);
    add_column_name(sql, width);
    kp_buffer_printf(sql, "%" PRIu64 "'", last);
}

static kp_status blame_workbook(const kp_sheet *sheet, kp_status status, kp_error *error) {
    if (status == KP_ERROR_DATA) {
        kp_error_prefix(error,
                        "%s is not a whole .xlsx workbook (save an .xls, or one with a password, "
                        "as plain .xlsx): ",
                        sheet->name);
    }
    return status;
}

/* The extension has no list of sheets, but names the nearest five when asked for one that is not
 * there. Leaves `names` empty when the sheet is. */
static kp_status ask_for(const kp_sheet *sheet, const char *name, kp_buffer *names,
                         kp_error *error) {
    kp_buffer sql = {0};
    add_call(&sql, sheet, name);
    kp_buffer_add(&sql, ", header = false, range = 'A1:A1')");
    duckdb_prepared_statement statement = NULL;
    kp_status status = KP_OK;
    if (kp_buffer_string(&sql) == NULL ||
        duckdb_prepare(sheet->source->database->connection, sql.data, &statement) != 0) {
        static const char lead[] = "\nDid you mean: ";
        const char *message = duckdb_prepare_error(statement);
        const char *list = message != NULL ? strstr(message, lead) : NULL;
        if (list != NULL) {
            kp_buffer_append(names, list + strlen(lead), strcspn(list + strlen(lead), "\n"));
        } else {
            status = blame_workbook(sheet, kp_database_failure(message, error), error);
        }
    }
    duckdb_destroy_prepare(&statement);
    kp_buffer_free(&sql);
    return status;
}

static kp_status choose(const kp_sheet *sheet, kp_buffer *names, kp_error *error) {
    const char *wanted = sheet->source->container->sheet;
    /* No sheet's name has a bracket. */
    KP_TRY(ask_for(sheet, wanted != NULL ? wanted : "[]", names, error));
    KP_TRY_ALLOC(kp_buffer_string(names), error);
    if (wanted != NULL && names->size > 0) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s has no sheet '%s'; its nearest names are %s",
                       sheet->name, wanted, names->data);
    }
    if (wanted == NULL && (names->size == 0 || strstr(names->data, "\", \"") != NULL)) {
        return KP_FAIL(error, KP_ERROR_USAGE,
                       "%s has several sheets, such as %s; name one with --sheet (`sheet` in a "
                       "check file)",
                       sheet->name, names->data);
    }
    return KP_OK;
}

kp_status kp_sheet_open(const kp_sheet *sheet, kp_error *error) {
    KP_TRY(kp_source_need_database(sheet->source, error));
    KP_TRY(kp_extension_load(sheet->source->database, "excel", "reading a workbook", error));
    kp_buffer names = {0};
    const kp_status status = choose(sheet, &names, error);
    kp_buffer_free(&names);
    return status;
}

static kp_status take_count(void *count, const kp_text *cells, kp_error *error) {
    (void)error;
    *(uint64_t *)count = kp_number_in(cells[0]);
    return KP_OK;
}

kp_status kp_sheet_count_rows(const kp_sheet *sheet, uint64_t *count, kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "SELECT count(*)::VARCHAR ");
    add_call(&sql, sheet, sheet->source->container->sheet);
    kp_buffer_add(&sql, ", header = false, stop_at_empty = false, all_varchar = true)");
    const kp_status status = kp_database_query(sheet->source->database, kp_buffer_string(&sql),
                                               take_count, count, error);
    kp_buffer_free(&sql);
    return blame_workbook(sheet, status, error);
}

typedef struct stored_column {
    const duckdb_string_t *strings;
    const uint64_t *valid;
} stored_column;

typedef struct reading {
    const kp_sheet *sheet;
    size_t width;
    kp_sheet_row_fn take;
    void *context;
    stored_column *columns;
    kp_text *cells;
    uint64_t rows_read;
} reading;

static kp_status take_chunk(void *context, duckdb_data_chunk chunk, kp_error *error) {
    reading *own = context;
    KP_TRY(kp_source_poll(own->sheet->source, error));
    const size_t count = duckdb_data_chunk_get_size(chunk);
    for (size_t column = 0; column < own->width; column++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, column);
        own->columns[column] =
            (stored_column){duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
    }
    for (size_t row = 0; row < count; row++) {
        bool has_value = false;
        for (size_t column = 0; column < own->width; column++) {
            const stored_column *stored = &own->columns[column];
            own->cells[column] = stored->valid == NULL || (stored->valid[row / 64] >> row % 64 & 1)
                                     ? kp_text_of_duckdb(&stored->strings[row])
                                     : (kp_text){0};
            has_value |= own->cells[column].size > 0;
        }
        KP_TRY(has_value ? own->take(own->context, own->rows_read + row + 1, own->cells, error)
                         : KP_OK);
    }
    own->rows_read += count;
    return KP_OK;
}

kp_status kp_sheet_read(const kp_sheet *sheet, size_t width, uint64_t height, kp_sheet_row_fn take,
                        void *context, kp_error *error) {
    reading own = {.sheet = sheet,
                   .width = width,
                   .take = take,
                   .context = context,
                   .columns = calloc(width, sizeof *own.columns),
                   .cells = calloc(width, sizeof *own.cells)};
    kp_buffer sql = {.failed = own.columns == NULL || own.cells == NULL};
    add_range(&sql, sheet, width, 1, height);
    kp_buffer_add(&sql, ", all_varchar = true)");
    kp_status status = kp_database_stream(sheet->source->database, kp_buffer_string(&sql),
                                          take_chunk, &own, error);
    if (status == KP_OK && own.rows_read != height) {
        status = KP_FAIL(error, KP_ERROR_DATA, "its rows are out of order, or cut short");
    }
    kp_buffer_free(&sql);
    free(own.columns);
    free(own.cells);
    return blame_workbook(sheet, status, error);
}

static kp_cell_style style_of(duckdb_type type) {
    switch (type) {
    case DUCKDB_TYPE_DOUBLE:
        return KP_CELL_NUMBER;
    case DUCKDB_TYPE_BOOLEAN:
        return KP_CELL_BOOLEAN;
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_TIME:
    case DUCKDB_TYPE_TIMESTAMP:
        return KP_CELL_MOMENT;
    default:
        return KP_CELL_AS_STORED;
    }
}

kp_status kp_sheet_styles(const kp_sheet *sheet, size_t width, uint64_t row, kp_cell_style *styles,
                          kp_error *error) {
    kp_buffer sql = {0};
    add_range(&sql, sheet, width, row, row);
    kp_buffer_add(&sql, ") LIMIT 0");
    duckdb_result result = {0};
    kp_status status = kp_buffer_string(&sql) != NULL ? KP_OK : KP_FAIL_MEMORY(error);
    if (status == KP_OK &&
        duckdb_query(sheet->source->database->connection, sql.data, &result) != DuckDBSuccess) {
        status = kp_database_failure(duckdb_result_error(&result), error);
    }
    for (size_t column = 0; status == KP_OK && column < width; column++) {
        styles[column] = style_of(duckdb_column_type(&result, column));
    }
    duckdb_destroy_result(&result);
    kp_buffer_free(&sql);
    return blame_workbook(sheet, status, error);
}

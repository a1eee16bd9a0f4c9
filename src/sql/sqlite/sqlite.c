/* Any column may hold values of any type, so values are compared by their text, as JSON's are. */
#include "sql/sqlite/sqlite.h"

#include "sql/sqlite/file.h"
#include "value/real_text.h"

#include <inttypes.h>
#include <math.h>

enum { STEPS_BETWEEN_POLLS = 1 << 20, NUMBER_BYTES = 32 };

#define TABLES \
    "sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\\_%%' ESCAPE '\\'"

typedef struct sqlite_state {
    kp_sqlite_file file;
    KP_VECTOR(const char *) declarations; /* of each column's type, in capitals */
    kp_error cancellation;
} sqlite_state;

static kp_status fail(const kp_source *source, int code, kp_error *error) {
    const sqlite_state *state = source->state;
    if (code == SQLITE_INTERRUPT) {
        *error = state->cancellation;
        return error->status;
    }
    if (kp_sqlite_file_changed(&state->file)) {
        return KP_FAIL_CHANGED(error, source->container->paths[0]);
    }
    sqlite3 *database = state->file.database;
    const bool has_details = database != NULL && sqlite3_errcode(database) == code;
    return KP_FAIL(
        error, code == SQLITE_NOTADB || code == SQLITE_CORRUPT ? KP_ERROR_DATA : KP_ERROR_SYSTEM,
        "SQLite can't read %s: %s%s", source->container->paths[0],
        has_details ? sqlite3_errmsg(database) : sqlite3_errstr(code),
        code == SQLITE_BUSY     ? "; try again when its writer is done"
        : code == SQLITE_NOTADB ? "; if it is another kind of file, give --input-format"
                                : "");
}

static int is_cancelled(void *context) {
    kp_source *source = context;
    sqlite_state *state = source->state;
    return source->setup.poll(source->setup.poll_context, &state->cancellation) != KP_OK;
}

static void add_integer(kp_buffer *out, int64_t number) {
    char digits[NUMBER_BYTES];
    char *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do { /* printf would double the time of a read */
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    kp_buffer_append(out, "-", number < 0);
    kp_buffer_append(out, first, (size_t)(digits + sizeof digits - first));
}

/* SQLite's own text for a real has too few digits to tell it from its neighbours. */
static void add_spelling(kp_buffer *out, sqlite3_value *value) {
    if (sqlite3_value_type(value) == SQLITE_INTEGER) {
        add_integer(out, sqlite3_value_int64(value));
    } else if (sqlite3_value_type(value) == SQLITE_FLOAT) {
        const double real = sqlite3_value_double(value);
        if (real >= -0x1p63 && real < 0x1p63 && real == trunc(real)) {
            add_integer(out, (int64_t)real);
        } else {
            kp_real_add_text(out, real, KP_TYPE_DOUBLE);
        }
    } else {
        const unsigned char *bytes = sqlite3_value_blob(value);
        kp_buffer_add(out, "\\x");
        for (int at = 0; at < sqlite3_value_bytes(value); at++) {
            kp_buffer_add_byte(out, "0123456789abcdef"[bytes[at] >> 4]);
            kp_buffer_add_byte(out, "0123456789abcdef"[bytes[at] & 15]);
        }
    }
}

typedef struct cursor {
    kp_source *source;
    sqlite3_stmt *statement;
    kp_text *cells;
    kp_buffer *spellings; /* one for each cell */
} cursor;

static kp_status load_cells(cursor *rows, const kp_row_stream *stream, kp_error *error) {
    for (int index = 0; index < sqlite3_column_count(rows->statement); index++) {
        sqlite3_value *value = sqlite3_column_value(rows->statement, index);
        kp_text *cell = &rows->cells[index];
        const int type = sqlite3_value_type(value);
        if (type == SQLITE_NULL) {
            *cell = (kp_text){0};
        } else if (type != SQLITE_TEXT) {
            rows->spellings[index].size = 0;
            add_spelling(&rows->spellings[index], value);
            KP_TRY_ALLOC(kp_buffer_string(&rows->spellings[index]), error);
            *cell = kp_buffer_text(&rows->spellings[index]);
        } else {
            cell->data = (const char *)sqlite3_value_text(value);
            cell->size = (size_t)sqlite3_value_bytes(value);
            KP_TRY_ALLOC(cell->data, error);
            if (kp_text_valid_prefix(*cell) < cell->size) {
                return KP_FAIL(error, KP_ERROR_DATA,
                               "%s has text that is not UTF-8 in the column '%s'; correct it, or "
                               "check a view that casts it to a blob",
                               rows->source->remote->label,
                               sqlite3_column_name(rows->statement, index));
            }
            const bool is_null =
                stream->columns != NULL && kp_is_null_value(rows->source->container, *cell);
            *cell = is_null ? (kp_text){0} : *cell;
        }
    }
    return KP_OK;
}

static kp_status step_through(cursor *rows, const kp_row_stream *stream, kp_error *error) {
    KP_TRY_ALLOC(rows->cells && rows->spellings, error);
    const kp_row_id end = kp_row_id_of(KP_STREAMED + 1, 0);
    uint64_t wanted = stream->rows != NULL ? kp_row_set_next(stream->rows, 0, end) : 0;
    for (uint64_t row = 0; wanted != KP_NO_ROW; row++) {
        const int code = sqlite3_step(rows->statement);
        if (code != SQLITE_ROW) {
            return code == SQLITE_DONE ? KP_OK : fail(rows->source, code, error);
        }
        if (row == wanted) {
            KP_TRY(load_cells(rows, stream, error));
            KP_TRY(stream->take(stream->context, row, rows->cells, error));
            wanted = stream->rows != NULL ? kp_row_set_next(stream->rows, row + 1, end) : row + 1;
        }
    }
    return KP_OK;
}

static kp_status run(kp_source *source, const char *sql, const kp_row_stream *stream,
                     kp_error *error) {
    const sqlite_state *state = source->state;
    cursor rows = {.source = source};
    KP_TRY_ALLOC(sql, error);
    const int code = sqlite3_prepare_v2(state->file.database, sql, -1, &rows.statement, NULL);
    if (code != SQLITE_OK) {
        return fail(source, code, error);
    }
    const size_t width = (size_t)sqlite3_column_count(rows.statement);
    rows.cells = KP_NEW(&source->arena, kp_text, width);
    rows.spellings = KP_NEW(&source->arena, kp_buffer, width);
    const kp_status status = step_through(&rows, stream, error);
    for (size_t index = 0; rows.spellings != NULL && index < width; index++) {
        kp_buffer_free(&rows.spellings[index]);
    }
    (void)sqlite3_finalize(rows.statement);
    return status != KP_ERROR_CANCELLED && kp_sqlite_file_changed(&state->file)
               ? KP_FAIL_CHANGED(error, source->container->paths[0])
               : status;
}

typedef struct asker {
    kp_cells_fn take;
    void *context;
} asker;

static kp_status pass_on(void *context, uint64_t row, const kp_text *cells, kp_error *error) {
    (void)row;
    const asker *own = context;
    return own->take(own->context, cells, error);
}

static kp_status query(kp_source *source, const char *sql, kp_cells_fn take, void *context,
                       kp_error *error) {
    return run(source, sql, &(kp_row_stream){.take = pass_on, .context = &(asker){take, context}},
               error);
}

/* The order must not depend on the columns, as it would if an index covered them. */
static kp_status stream_rows(kp_source *source, const kp_row_stream *stream, kp_error *error) {
    const kp_remote *remote = source->remote;
    kp_buffer sql = {0};
    for (size_t index = 0; index < stream->column_count; index++) {
        kp_buffer_printf(&sql, "%s%s", index > 0 ? ", " : "SELECT ", stream->columns[index]->sql);
    }
    kp_buffer_printf(&sql, " FROM %s AS t ORDER BY %s", remote->from, remote->order);
    const kp_status status = run(source, kp_buffer_string(&sql), stream, error);
    kp_buffer_free(&sql);
    return status;
}

/* By the values that it holds. Text that is not declared so takes its type from its use. */
static kp_status learn_type(kp_source *source, kp_remote_column *column, kp_error *error) {
    const char *declared = ((const sqlite_state *)source->state)->declarations.items[column->index];
    kp_text classes = {0};
    KP_TRY(kp_remote_ask(source,
                         kp_arena_printf(&source->arena,
                                         "SELECT coalesce(group_concat(DISTINCT nullif(typeof(%s), "
                                         "'null')), '') FROM %s AS t",
                                         column->sql, source->remote->from),
                         &classes, error));
    const bool is_text =
        strstr(declared, "CHAR") || strstr(declared, "CLOB") || strstr(declared, "TEXT");
    kp_type *type = &column->field.type;
    if (strstr(classes.data, "blob") != NULL) {
        *type = KP_TYPE(OPAQUE);
    } else if (is_text) {
        *type = KP_TYPE(STRING);
    } else if (strstr(classes.data, "text") != NULL || classes.size == 0) {
        KP_TRY_ALLOC(kp_cell_type_of(column->field.name, &source->arena, type), error);
    } else if (strstr(classes.data, "real") != NULL) {
        *type = KP_TYPE(DOUBLE);
    } else {
        *type = strstr(declared, "BOOL") != NULL ? KP_TYPE(BOOLEAN) : KP_TYPE(BIGINT);
    }
    return KP_OK;
}

static void close_database(kp_source *source) {
    sqlite_state *state = source->state;
    kp_sqlite_file_close(&state->file);
    free((void *)state->declarations.items);
}

/* SQLite's printf, which quotes with %Q and %w, into the source's arena. */
static const char *sql_with(kp_source *source, const char *format, const char *text) {
    char *made = sqlite3_mprintf(format, text, text, text);
    const char *kept = made != NULL ? kp_arena_string(&source->arena, made) : NULL;
    sqlite3_free(made);
    return kept;
}

static kp_status add_column(void *context, const kp_text *cells, kp_error *error) {
    kp_source *source = context;
    sqlite_state *state = source->state;
    const char *declared = kp_arena_text(&source->arena, cells[1]);
    kp_remote_column *column =
        kp_remote_add_column(source, kp_arena_text(&source->arena, cells[0]), KP_TYPE(NULL), true);
    KP_TRY_ALLOC(column && declared && KP_PUSH(state->declarations, declared), error);
    column->sql = sql_with(source, "t.\"%w\"", column->field.name);
    KP_TRY_ALLOC(column->sql, error);
    if (strstr(declared, "INT") || strstr(declared, "REAL") || strstr(declared, "FLOA") ||
        strstr(declared, "DOUB") || strstr(declared, "NUM") || strstr(declared, "DEC")) {
        column->field.notation = KP_NOTATION_EXACT;
    }
    return KP_OK;
}

/* The first of its names that no column has; NULL for a view or a table without one. */
static const char *rowid_name(kp_source *source, const char *table) {
    static const char *const names[] = {"rowid", "_rowid_", "oid"};
    const sqlite_state *state = source->state;
    for (size_t index = 0; index < KP_COUNT(names); index++) {
        bool is_taken = false;
        for (size_t column = 0; column < source->remote->names.count; column++) {
            is_taken |= sqlite3_stricmp(source->remote->names.items[column], names[index]) == 0;
        }
        if (!is_taken) {
            return sqlite3_table_column_metadata(state->file.database, "main", table, names[index],
                                                 NULL, NULL, NULL, NULL, NULL) == SQLITE_OK
                       ? names[index]
                       : NULL;
        }
    }
    return NULL;
}

static kp_status find_locators(kp_source *source, const char *table, kp_error *error) {
    kp_remote *remote = source->remote;
    KP_TRY(kp_remote_find_primary_key(
        source,
        sql_with(source, "SELECT name FROM pragma_table_xinfo(%Q) WHERE pk ORDER BY pk", table),
        error));
    const char *rowid = rowid_name(source, table);
    if (rowid != NULL) {
        remote->order = sql_with(source, "t.%s", rowid);
    } else {
        /* A column's own collation may see ties that the primary key's doesn't. */
        const bool has_key = remote->locators.count > 0;
        const kp_field **fields = has_key ? remote->locators.items : remote->shown.items;
        kp_buffer order = {0};
        for (size_t index = 0; index < (has_key ? remote->locators.count : remote->shown.count);
             index++) {
            kp_buffer_printf(&order, "%s%s COLLATE BINARY", index > 0 ? ", " : "",
                             kp_remote_column_of(fields[index])->sql);
        }
        remote->order = kp_arena_take(&source->arena, &order);
    }
    KP_TRY_ALLOC(remote->order, error);
    if (rowid != NULL && remote->locators.count == 0) {
        kp_remote_column *column = kp_remote_add_column(source, rowid, KP_TYPE(BIGINT), false);
        KP_TRY_ALLOC(column != NULL && KP_PUSH(remote->locators, &column->field), error);
        column->sql = remote->order;
    }
    return KP_OK;
}

static kp_status open_table(kp_source *source, kp_error *error) {
    kp_remote *remote = source->remote;
    const char *table = source->container->table;
    kp_text kind = {0};
    KP_TRY(kp_remote_ask(
        source, sql_with(source, "SELECT type FROM " TABLES " AND name = %Q COLLATE NOCASE", table),
        &kind, error));
    if (kind.data == NULL) {
        return kp_remote_refuse_table(source, error);
    }
    remote->from = sql_with(source, "main.\"%w\"", table);
    KP_TRY_ALLOC(remote->from, error);
    if (strcmp(kind.data, "table") == 0) {
        /* An INTEGER PRIMARY KEY is the table's own order, and has no index to list. */
        remote->indexes_sql =
            sql_with(source,
                     "SELECT list.name, info.name, seqno FROM pragma_index_list(%Q) AS list, "
                     "pragma_index_info(list.name) AS info WHERE NOT partial UNION ALL "
                     "SELECT '', name, pk FROM pragma_table_xinfo(%Q) WHERE pk ORDER BY 1, 3",
                     table);
        KP_TRY_ALLOC(remote->indexes_sql, error);
    }
    KP_TRY(query(source,
                 sql_with(source,
                          "SELECT name, upper(type) FROM pragma_table_xinfo(%Q) WHERE hidden <> 1",
                          table),
                 add_column, source, error));
    return find_locators(source, table, error);
}

static kp_status open_source(kp_source *source, kp_error *error) {
    sqlite_state *state = source->state = KP_NEW(&source->arena, sqlite_state, 1);
    const char *path = source->container->paths[0];
    KP_TRY_ALLOC(state, error);
    source->remote->tables_sql =
        sql_with(source, "SELECT name FROM " TABLES " ORDER BY name", NULL);
    KP_TRY_ALLOC(source->remote->tables_sql, error);
    KP_TRY(kp_sqlite_file_find(&state->file, path, source->setup.roots, &source->arena, error));
    const int code = kp_sqlite_file_open(&state->file);
    if (code != SQLITE_OK) {
        return fail(source, code, error);
    }
    sqlite3_progress_handler(state->file.database, STEPS_BETWEEN_POLLS, is_cancelled, source);
    return source->container->table != NULL ? open_table(source, error) : KP_OK;
}

/* It wants a name for the index, and none for the table's schema. */
static void add_index_target(kp_source *source, const char *first_column, kp_buffer *sql) {
    const char *table = source->container->table;
    const char *name = kp_arena_printf(&source->arena, "%s_by_%s", table, first_column);
    sql->failed |= name == NULL;
    kp_buffer_add_quoted(sql, kp_text_of(name != NULL ? name : ""), '"');
    kp_buffer_add(sql, " ON ");
    kp_buffer_add_quoted(sql, kp_text_of(table), '"');
}

static bool serves(const kp_container *container, const kp_source_setup *setup) {
    (void)setup;
    return container->format == &kp_sqlite_format;
}

const kp_dialect_methods kp_sqlite_dialect = {
    .name = "SQLite",
    .serves = serves,
    .open = open_source,
    .query = query,
    .close = close_database,
    .stream = stream_rows,
    .learn_type = learn_type,
    .format = "sqlite",
    .dynamic_type = "any",
    .add_index_target = add_index_target,
};

const kp_input_format kp_sqlite_format = {
    .title = "SQLite",
    .names = {"sqlite"},
    .endings = {".sqlite", ".sqlite3", ".db"},
    .traits = KP_IS_DATABASE,
};

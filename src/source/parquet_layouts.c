#include "source/parquet_layouts.h"

#include "source/files.h"

/* An element of a Parquet schema, which lists its tree depth first. */
typedef struct element {
    const char *name;
    size_t child_count;
    bool is_repeated;
    bool is_null_type;
    bool is_int96;
    unsigned flaws;
} element;

typedef struct footer {
    kp_source *source;
    const char *path;
    KP_VECTOR(element) elements;
    kp_buffer signature; /* equal for files with the same schema */
    uint64_t rows;
    bool has_int96;
    bool is_from_spark;
} footer;

static bool holds(kp_text text, const char *word) {
    return text.data != NULL && memmem(text.data, text.size, word, strlen(word)) != NULL;
}

static uint64_t number_in(kp_text text) {
    uint64_t number = 0;
    for (size_t at = 0; at < text.size; at++) {
        number = number * 10 + (uint64_t)(text.data[at] - '0');
    }
    return number;
}

enum { NAME, CHILDREN, REPETITION, PHYSICAL, LOGICAL, CONVERTED, PRECISION, SCALE };

static kp_status take_element(void *context, const kp_text *cells, kp_error *error) {
    footer *own = context;
    /* Only a timestamp without a zone keeps its nanoseconds. */
    const bool cuts = holds(cells[LOGICAL], "NanoSeconds") &&
                      !holds(cells[LOGICAL], "TimestampType(isAdjustedToUTC=0");
    const bool rounds = number_in(cells[PRECISION]) > 38 &&
                        (holds(cells[CONVERTED], "DECIMAL") || holds(cells[LOGICAL], "Decimal"));
    const element next = {.name = kp_arena_text(&own->source->arena, cells[NAME]),
                          .child_count = number_in(cells[CHILDREN]),
                          .is_repeated = holds(cells[REPETITION], "REPEATED"),
                          .is_null_type = holds(cells[LOGICAL], "NullType"),
                          .is_int96 = holds(cells[PHYSICAL], "INT96"),
                          .flaws = (cuts ? KP_FLAW_CUTS_NANOSECONDS : 0U) |
                                   (rounds ? KP_FLAW_ROUNDS_DECIMAL : 0U)};
    own->has_int96 |= next.is_int96;
    for (size_t cell = NAME; cell <= SCALE && own->elements.count > 0; cell++) {
        kp_buffer_append(&own->signature, cells[cell].data, cells[cell].size);
        kp_buffer_add_byte(&own->signature, '\0');
    }
    KP_TRY_ALLOC(next.name != NULL && KP_PUSH(own->elements, next), error);
    return KP_OK;
}

static kp_status take_rows(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    ((footer *)context)->rows = number_in(cells[0]);
    return KP_OK;
}

static kp_status take_key(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    ((footer *)context)->is_from_spark |= holds(cells[0], "org.apache.spark.");
    return KP_OK;
}

static kp_status ask(footer *own, const char *query, kp_result_row_fn take, kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_printf(&sql, "%s(", query);
    kp_sql_add_path(&sql, own->path, true);
    kp_buffer_add_byte(&sql, ')');
    const kp_status status =
        kp_database_query(own->source->database, kp_buffer_string(&sql), take, own, error);
    kp_buffer_free(&sql);
    return status;
}

static kp_status read_footer(footer *own, kp_error *error) {
    KP_TRY(ask(own,
               "SELECT name, num_children::VARCHAR, repetition_type, type, logical_type, "
               "converted_type, precision::VARCHAR, scale::VARCHAR FROM parquet_schema",
               take_element, error));
    KP_TRY(ask(own, "SELECT num_rows::VARCHAR FROM parquet_file_metadata", take_rows, error));
    if (own->has_int96) {
        KP_TRY(ask(own, "SELECT key::VARCHAR FROM parquet_kv_metadata", take_key, error));
    }
    kp_buffer_add_byte(&own->signature, own->is_from_spark ? 's' : '-');
    KP_TRY_ALLOC(!own->signature.failed, error);
    return KP_OK;
}

/* Passes over `*skipped` of the type's scalars, depth first. NULL when there are no more. */
static kp_sql_type *leaf_after(kp_sql_type *type, size_t *skipped) {
    if (type->member_count == 0) {
        return (*skipped)-- == 0 ? type : NULL;
    }
    kp_sql_type *leaf = NULL;
    for (size_t index = 0; leaf == NULL && index < type->member_count; index++) {
        leaf = leaf_after(&type->members[index], skipped);
    }
    return leaf;
}

/* Tells a type, and its scalar with this number, what DuckDB doesn't say of the element. */
static void annotate_leaf(kp_sql_type *type, size_t number, const element *stored,
                          bool is_from_spark) {
    /* INT96 has room for nanoseconds, but Spark has none to put there. */
    const unsigned flaws =
        stored->flaws | (stored->is_int96 && !is_from_spark ? KP_FLAW_CUTS_NANOSECONDS : 0U);
    type->flaws |= flaws;
    /* An unknown type may be stored as any number of scalars. */
    kp_sql_type *leaf =
        (type->flaws & KP_FLAW_UNKNOWN_TYPE) == 0 ? leaf_after(type, &number) : NULL;
    if (leaf != NULL) {
        leaf->flaws |= flaws;
        leaf->is_instant |= stored->is_int96;
        leaf->id = stored->is_null_type ? DUCKDB_TYPE_SQLNULL : leaf->id;
    }
}

/* Gives a type the names and flaws of the element at `*at`, and moves past the element's tree. */
static void annotate(kp_sql_type *type, const footer *own, size_t *at) {
    if (*at >= own->elements.count) {
        return;
    }
    const element *top = &own->elements.items[*at];
    type->name = top->name;
    if (type->id == DUCKDB_TYPE_STRUCT && (*at == 0 || !top->is_repeated) &&
        top->child_count == type->member_count) {
        ++*at;
        for (size_t index = 0; index < type->member_count; index++) {
            annotate(&type->members[index], own, at);
            type->flaws |= type->members[index].flaws;
        }
        return;
    }
    size_t leaves = 0;
    for (size_t pending = 1; pending > 0 && *at < own->elements.count; pending--) {
        const element *next = &own->elements.items[(*at)++];
        pending += next->child_count;
        if (next->child_count == 0) {
            annotate_leaf(type, leaves++, next, own->is_from_spark);
        }
    }
}

static bool read_columns(duckdb_prepared_statement statement, kp_arena *arena, kp_sql_type *row) {
    const size_t count = duckdb_prepared_statement_column_count(statement);
    *row = (kp_sql_type){.id = DUCKDB_TYPE_STRUCT,
                         .members = KP_NEW(arena, kp_sql_type, count),
                         .member_count = count};
    bool read = row->members != NULL;
    for (size_t index = 0; read && index < count; index++) {
        kp_sql_type *column = &row->members[index];
        read = kp_sql_type_from(duckdb_prepared_statement_column_logical_type(statement, index),
                                arena, column);
        const char *name = duckdb_prepared_statement_column_name(statement, index);
        column->name = column->sql_name = name != NULL ? kp_arena_string(arena, name) : NULL;
        duckdb_free((void *)name);
        read = read && column->name != NULL;
    }
    return read;
}

static kp_status describe(const footer *own, kp_sql_type *row, kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "FROM read_parquet(");
    kp_sql_add_path(&sql, own->path, true);
    kp_buffer_add(&sql, ", hive_partitioning = false)");
    duckdb_prepared_statement statement = NULL;
    kp_status status = KP_OK;
    if (kp_buffer_string(&sql) == NULL ||
        duckdb_prepare(own->source->database->connection, sql.data, &statement) != DuckDBSuccess) {
        status = kp_database_failure(duckdb_prepare_error(statement), error);
    } else if (read_columns(statement, &own->source->arena, row)) {
        annotate(row, own, &(size_t){0});
    } else {
        status = KP_FAIL_MEMORY(error);
    }
    duckdb_destroy_prepare(&statement);
    kp_buffer_free(&sql);
    return status;
}

static kp_status add_file(footer *own, size_t file, kp_layouts *layouts, kp_error *error) {
    KP_TRY(read_footer(own, error));
    if (own->rows >> KP_ROW_BITS != 0) {
        return KP_FAIL(error, KP_ERROR_DATA, "its footer claims more than 2^%d rows", KP_ROW_BITS);
    }
    own->source->file_rows[file] = own->rows;
    const kp_text signature = kp_buffer_text(&own->signature);
    size_t index = 0;
    while (index < layouts->count && !kp_text_equal(layouts->items[index].signature, signature)) {
        index++;
    }
    if (index == layouts->count) {
        kp_parquet_layout layout = {
            .signature = {kp_arena_text(&own->source->arena, signature), signature.size}};
        KP_TRY(describe(own, &layout.row, error));
        KP_TRY_ALLOC(layout.signature.data != NULL && KP_PUSH(*layouts, layout), error);
    }
    KP_TRY_ALLOC(KP_PUSH(layouts->items[index].files, file), error);
    return KP_OK;
}

kp_status kp_layouts_read(kp_source *source, const char *const *paths, kp_layouts *layouts,
                          kp_error *error) {
    kp_status status = KP_OK;
    for (size_t file = 0; status == KP_OK && file < source->file_count; file++) {
        footer own = {.source = source, .path = paths[file]};
        status = add_file(&own, file, layouts, error);
        if (status == KP_ERROR_DATA) {
            kp_error_prefix(error,
                            "%s is not a whole Parquet file (if it is text, give "
                            "--input-format): ",
                            kp_file_name(source, file));
        }
        free(own.elements.items);
        kp_buffer_free(&own.signature);
    }
    return status;
}

void kp_layouts_free(kp_layouts *layouts) {
    for (size_t index = 0; index < layouts->count; index++) {
        free(layouts->items[index].files.items);
    }
    free(layouts->items);
}

/* Renaming the columns also frees the names file_row_number and file_index for DuckDB's own. */
void kp_layout_add_scan(kp_buffer *sql, const kp_parquet_layout *layout, const char *const *paths,
                        const size_t *files, size_t file_count) {
    kp_buffer_add(sql, "read_parquet([");
    for (size_t index = 0; index < file_count; index++) {
        kp_buffer_add(sql, index > 0 ? ", " : "");
        kp_sql_add_path(sql, paths[files[index]], true);
    }
    kp_buffer_add(sql, "], hive_partitioning = false) AS files(");
    for (size_t column = 0; column < layout->row.member_count; column++) {
        kp_buffer_printf(sql, "%sc%zu", column > 0 ? ", " : "", column);
    }
    kp_buffer_add_byte(sql, ')');
}

#include "formats/parquet/layouts.h"

#include "model/location.h"
#include "source/files.h"
#include "source/pins.h"

enum { FILES_AT_ONCE = 256 };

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
    size_t times_read;
    bool has_int96;
    bool is_from_spark;
} footer;

static bool holds(kp_text text, const char *word) {
    return text.data != NULL && memmem(text.data, text.size, word, strlen(word)) != NULL;
}

enum { NAME, CHILDREN, REPETITION, PHYSICAL, LOGICAL, CONVERTED, PRECISION, SCALE };

static kp_status take_element(void *context, const kp_text *cells, kp_error *error) {
    footer *own = context;
    /* Only a timestamp without a zone keeps its nanoseconds. */
    const bool cuts = holds(cells[LOGICAL], "NanoSeconds") &&
                      !holds(cells[LOGICAL], "TimestampType(isAdjustedToUTC=0");
    const bool rounds = kp_number_in(cells[PRECISION]) > 38 &&
                        (holds(cells[CONVERTED], "DECIMAL") || holds(cells[LOGICAL], "Decimal"));
    const element next = {.name = kp_arena_text(&own->source->arena, cells[NAME]),
                          .child_count = kp_number_in(cells[CHILDREN]),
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
    ((footer *)context)->rows = kp_number_in(cells[0]);
    ((footer *)context)->times_read++;
    return KP_OK;
}

static kp_status take_key(void *context, const kp_text *cells, kp_error *error) {
    (void)error;
    ((footer *)context)->is_from_spark |= holds(cells[0], "org.apache.spark.");
    return KP_OK;
}

#define SCHEMA_SQL                                                                       \
    "name, num_children::VARCHAR, repetition_type, type, logical_type, converted_type, " \
    "precision::VARCHAR, scale::VARCHAR FROM parquet_schema"
#define ROWS_SQL "num_rows::VARCHAR FROM parquet_file_metadata"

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

static void clear(footer *own) {
    free(own->elements.items);
    kp_buffer_free(&own->signature);
    *own = (footer){.source = own->source, .path = own->path};
}

typedef struct footers {
    footer items[FILES_AT_ONCE];
    size_t count;
    size_t last; /* that a row was about */
    kp_result_row_fn take;
} footers;

/* The first cell is the path, as kp_sql_add_path begins it. */
static kp_status take_for_file(void *context, const kp_text *cells, kp_error *error) {
    footers *all = context;
    for (size_t step = 0; step < all->count; step++, all->last = (all->last + 1) % all->count) {
        footer *own = &all->items[all->last];
        const size_t dot = own->path[0] == '/' ? 0 : strlen("./");
        if (cells[0].size > dot &&
            kp_text_equal((kp_text){cells[0].data + dot, cells[0].size - dot},
                          kp_text_of(own->path))) {
            return all->take(own, cells + 1, error);
        }
    }
    return KP_OK;
}

/* A query for each file would cost more than reading a small one. */
static bool ask_all(footers *all, const char *query, kp_result_row_fn take) {
    kp_buffer sql = {0};
    kp_buffer_printf(&sql, "SELECT file_name, %s([", query);
    for (size_t index = 0; index < all->count; index++) {
        kp_sql_add_path(&sql, all->items[index].path, true);
        kp_buffer_add(&sql, index + 1 < all->count ? ", " : "])");
    }
    all->take = take;
    const kp_status status = kp_database_query(all->items->source->database, kp_buffer_string(&sql),
                                               take_for_file, all, &(kp_error){0});
    kp_buffer_free(&sql);
    return status == KP_OK;
}

/* By itself, unless it came with others: only so can a fault be placed. */
static kp_status read_footer(footer *own, kp_error *error) {
    if (own->times_read != 1) {
        clear(own);
        KP_TRY(ask(own, "SELECT " SCHEMA_SQL, take_element, error));
        KP_TRY(ask(own, "SELECT " ROWS_SQL, take_rows, error));
    }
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

static kp_status describe(const footer *own, kp_sql_type *row, kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "FROM read_parquet(");
    kp_sql_add_path(&sql, own->path, true);
    kp_buffer_add(&sql, ", hive_partitioning = false)");
    const kp_status status = kp_sql_type_of_query(own->source->database, kp_buffer_string(&sql),
                                                  &own->source->arena, row, error);
    if (status == KP_OK) {
        annotate(row, own, &(size_t){0});
    }
    kp_buffer_free(&sql);
    return status;
}

static kp_status add_file(footer *own, size_t file, kp_layouts *layouts, kp_error *error) {
    KP_TRY(kp_source_poll(own->source, error));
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

static kp_status add_files(footers *all, size_t first, kp_layouts *layouts, kp_error *error) {
    const bool are_read = all->count > 1 && !kp_is_url(all->items->path) &&
                          ask_all(all, SCHEMA_SQL, take_element) &&
                          ask_all(all, ROWS_SQL, take_rows);
    kp_status status = KP_OK;
    for (size_t index = 0; status == KP_OK && index < all->count; index++) {
        footer *own = &all->items[index];
        own->times_read = are_read ? own->times_read : 0;
        status = add_file(own, first + index, layouts, error);
        if (status == KP_ERROR_DATA) {
            kp_error_prefix(error,
                            "%s is not a whole Parquet file (if it is text, give "
                            "--input-format): ",
                            kp_file_name(own->source, first + index));
        } else if (status == KP_ERROR_SYSTEM) {
            kp_error_prefix(error, "can't read %s: ", kp_file_name(own->source, first + index));
        }
    }
    return status;
}

kp_status kp_layouts_read(kp_source *source, const char *const *paths, kp_layouts *layouts,
                          kp_error *error) {
    const size_t most = kp_pins_room(source->setup.roots, FILES_AT_ONCE);
    kp_pins pins = {.roots = source->setup.roots};
    kp_status status = KP_OK;
    for (size_t first = 0; status == KP_OK && first < source->file_count; first += most) {
        footers all = {.count = KP_MIN(source->file_count - first, most)};
        for (size_t index = 0; status == KP_OK && index < all.count; index++) {
            all.items[index].source = source;
            status = kp_pins_add(&pins, paths[first + index], &all.items[index].path, error);
        }
        status = status == KP_OK ? add_files(&all, first, layouts, error) : status;
        status = kp_pins_release(&pins, status, error);
        for (size_t index = 0; index < all.count; index++) {
            clear(&all.items[index]);
        }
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
                        size_t file_count) {
    kp_buffer_add(sql, "read_parquet([");
    for (size_t index = 0; index < file_count; index++) {
        kp_buffer_add(sql, index > 0 ? ", " : "");
        kp_sql_add_path(sql, paths[index], true);
    }
    kp_buffer_add(sql, "], hive_partitioning = false) AS files(");
    for (size_t column = 0; column < layout->row.member_count; column++) {
        kp_buffer_printf(sql, "%sc%zu", column > 0 ? ", " : "", column);
    }
    kp_buffer_add_byte(sql, ')');
}

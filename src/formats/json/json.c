/* JSON has no header, so the first records stand in for one. A name that they lack, or spell
 * differently, is sought in every record before it is called unknown. */
#include "formats/json/json.h"

#include "duckdb/feed.h"
#include "duckdb/text_function.h"
#include "formats/json/survey.h"
#include "source/declared.h"
#include "source/files.h"
#include "source/names.h"
#include "source/sightings.h"

#include <inttypes.h>

#define FIRST_RECORDS "(FROM kp_text() LIMIT 1000)"
#define ALL_RECORDS "kp_text()"
/* A filter sees values as they are written, so DuckDB only checks the record. */
#define VALID_RECORD "CASE WHEN json_type(c0) IS NOT NULL THEN c0 END"

typedef struct json_field {
    kp_field field;
    const char *pointer; /* RFC 6901 */
    kp_json_path path;
    bool is_column;
    bool is_typed;
} json_field;

typedef KP_VECTOR(const char *) name_list;

typedef struct json_state {
    kp_text_table *table;
    KP_VECTOR(json_field *) fields;
    kp_text_index by_pointer;
    KP_VECTOR(const kp_field *) columns;
} json_state;

static kp_status take_bad_record(void *context, const kp_text *cells, kp_error *error) {
    const kp_source *source = context;
    char id[24] = {0};
    memcpy(id, cells[0].data, KP_MIN(cells[0].size, sizeof id - 1));
    return KP_FAIL(error, KP_ERROR_DATA,
                   "%s, line %.*s: the record is not valid JSON; mend it or remove it",
                   kp_file_name(source, kp_row_file(strtoull(id, NULL, 10))), (int)cells[1].size,
                   cells[1].data);
}

static kp_status run_query(kp_source *source, const kp_row_set *rows, const char *sql,
                           kp_result_row_fn take, void *context, kp_error *error) {
    const json_state *state = source->state;
    KP_TRY(kp_text_function_begin(source, state->table, rows, error));
    const kp_status status = kp_database_query(source->database, sql, take, context, error);
    return kp_text_function_end(source->database, status, error);
}

/* DuckDB's message for a malformed record doesn't say where it is. */
static kp_status place_failure(kp_source *source, kp_status status, kp_error *error) {
    if (status == KP_ERROR_DATA && strstr(error->message, "Malformed JSON") != NULL) {
        KP_TRY(run_query(source, NULL,
                         "SELECT kp_row::VARCHAR, kp_line::VARCHAR FROM kp_text() "
                         "WHERE NOT json_valid(c0) ORDER BY kp_row + 0 LIMIT 1",
                         take_bad_record, source, error));
    }
    return status;
}

/* Runs the query, and frees it. */
static kp_status ask(kp_source *source, const kp_row_set *rows, kp_buffer *sql,
                     kp_result_row_fn take, void *context, kp_error *error) {
    const kp_status status = run_query(source, rows, kp_buffer_string(sql), take, context, error);
    kp_buffer_free(sql);
    return place_failure(source, status, error);
}

typedef struct answers {
    kp_arena *arena;
    name_list texts;
} answers;

static kp_status take_answer(void *context, const kp_text *cells, kp_error *error) {
    answers *list = context;
    const char *text = kp_arena_text(list->arena, cells[0]);
    KP_TRY_ALLOC(text != NULL && KP_PUSH(list->texts, text), error);
    return KP_OK;
}

/* The names within the objects at `pointer`, in order of first appearance. */
static kp_status list_names(kp_source *source, const char *records, const kp_row_set *rows,
                            const char *pointer, answers *names, kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "SELECT name FROM (SELECT first_row, unnest(names) AS name, "
                        "generate_subscripts(names, 1) AS place FROM (SELECT json_keys(c0");
    if (pointer[0] != '\0') {
        kp_buffer_add(&sql, ", ");
        kp_sql_add_string(&sql, kp_text_of(pointer));
    }
    kp_buffer_printf(&sql,
                     ") AS names, min(kp_row) AS first_row FROM %s GROUP BY 1)) "
                     "WHERE NOT contains(name, chr(0)) "
                     "GROUP BY name ORDER BY min([first_row, place])",
                     records);
    names->texts.count = 0;
    return ask(source, rows, &sql, take_answer, names, error);
}

static const char *extend_pointer(kp_arena *arena, const char *pointer, const char *name) {
    kp_buffer extended = {0};
    kp_buffer_printf(&extended, "%s/", pointer);
    for (const char *byte = name; *byte != '\0'; byte++) {
        if (*byte == '~' || *byte == '/') {
            kp_buffer_add(&extended, *byte == '~' ? "~0" : "~1");
        } else {
            kp_buffer_add_byte(&extended, *byte);
        }
    }
    return kp_arena_take(arena, &extended);
}

/* NULL when out of memory, or when given the NULL of a failed allocation. */
static json_field *field_at(kp_source *source, const json_field *parent, const char *member) {
    json_state *state = source->state;
    if (member == NULL) {
        return NULL;
    }
    const char *pointer = extend_pointer(&source->arena, parent ? parent->pointer : "", member);
    const char *name =
        parent ? kp_arena_printf(&source->arena, "%s.%s", parent->field.name, member) : member;
    if (pointer == NULL || name == NULL) {
        return NULL;
    }
    const size_t known = kp_text_index_find(&state->by_pointer, kp_text_of(pointer));
    if (known != KP_NOT_INDEXED) {
        return state->fields.items[known];
    }
    json_field *field = KP_NEW(&source->arena, json_field, 1);
    if (field == NULL || !KP_RESERVE(state->fields, state->fields.count + 1) ||
        !kp_text_index_add(&state->by_pointer, kp_text_of(pointer), state->fields.count)) {
        return NULL;
    }
    state->fields.items[state->fields.count++] = field;
    *field =
        (json_field){.field = {.name = name, .kind = KP_KIND_TEXT, .notation = KP_NOTATION_JSON},
                     .pointer = pointer,
                     .path = {parent ? &parent->path : NULL, kp_text_of(member)}};
    return field;
}

static bool add_column(kp_source *source, const char *name) {
    json_state *state = source->state;
    json_field *field = field_at(source, NULL, name);
    if (field == NULL || (!field->is_column && !KP_PUSH(state->columns, &field->field))) {
        return false;
    }
    field->is_column = true;
    source->columns = state->columns.items;
    source->column_count = state->columns.count;
    return true;
}

static kp_status add_columns(kp_source *source, const char *records, const kp_row_set *rows,
                             kp_error *error) {
    answers names = {.arena = &source->arena};
    kp_status status = list_names(source, records, rows, "", &names, error);
    for (size_t index = 0; status == KP_OK && index < names.texts.count; index++) {
        status = add_column(source, names.texts.items[index]) ? KP_OK : KP_FAIL_MEMORY(error);
    }
    free((void *)names.texts.items);
    return status;
}

static kp_status find_columns(kp_source *source, const kp_row_set *rows, kp_error *error) {
    return add_columns(source, ALL_RECORDS, rows, error);
}

static bool has_name(const name_list *names, kp_text name) {
    for (size_t index = 0; index < names->count; index++) {
        if (kp_text_equal(kp_text_of(names->items[index]), name)) {
            return true;
        }
    }
    return false;
}

/* Follows the end of `name` that is `path` from `parent`, which is NULL for the record. */
static kp_status resolve(kp_source *source, const char *name, kp_text path,
                         const json_field *parent, answers *names, json_field **field,
                         kp_error *error) {
    const char *pointer = parent != NULL ? parent->pointer : "";
    KP_TRY(list_names(source, FIRST_RECORDS, NULL, pointer, names, error));
    if (!has_name(&names->texts, path)) {
        KP_TRY(list_names(source, ALL_RECORDS, NULL, pointer, names, error));
    }
    kp_text head = path;
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_match_head(&head, names->texts.items, names->texts.count,
                               kp_source_name(source), &index, error));
    if (index == KP_NO_NAME && kp_source_rows(source) > 0) {
        return KP_FAIL_UNKNOWN_NAME(name, names->texts.items, names->texts.count,
                                    kp_source_name(source), error);
    }
    /* Data without a record has every field, and no rows. */
    const char *member =
        index != KP_NO_NAME ? names->texts.items[index] : kp_arena_text(&source->arena, path);
    *field = field_at(source, parent, member);
    KP_TRY_ALLOC(*field, error);
    if (index == KP_NO_NAME || head.size == path.size) {
        return KP_OK;
    }
    return resolve(source, name, kp_path_rest(path, head), *field, names, field, error);
}

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    answers names = {.arena = &source->arena};
    json_field *found = NULL;
    const kp_status status = resolve(source, name, kp_text_of(name), NULL, &names, &found, error);
    free((void *)names.texts.items);
    KP_TRY(status);
    *field = &found->field;
    return KP_OK;
}

static kp_status take_array(void *context, const kp_text *cells, kp_error *error) {
    (void)cells;
    (void)error;
    *(bool *)context = true;
    return KP_OK;
}

static kp_status find_arrays(kp_source *source, const kp_field *field, bool *has_arrays,
                             kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_add(&sql, "SELECT '' FROM kp_text() WHERE json_type(c0, ");
    kp_sql_add_string(&sql, kp_text_of(((const json_field *)field)->pointer));
    kp_buffer_add(&sql, ") = 'ARRAY' LIMIT 1");
    *has_arrays = false;
    return ask(source, NULL, &sql, take_array, has_arrays, error);
}

static void add_pointer(kp_buffer *sql, const kp_field *field) {
    kp_sql_add_string(sql, kp_text_of(((const json_field *)field)->pointer));
    kp_buffer_add(sql, ", ");
}

static kp_status run_feed(kp_source *source, kp_feed *feed, const kp_read *read, kp_error *error) {
    const json_state *state = source->state;
    KP_TRY(kp_text_function_begin(source, state->table, read->rows, error));
    const kp_status status = kp_feed_run(source, feed, read, error);
    return place_failure(source, kp_text_function_end(source->database, status, error), error);
}

static kp_status feed_records(kp_source *source, const kp_read *read, kp_arena *arena,
                              kp_error *error) {
    kp_feed_column *columns = KP_NEW(arena, kp_feed_column, read->selection_count);
    KP_TRY_ALLOC(columns, error);
    /* One call takes out all the values, rather than each parsing the record. */
    kp_buffer from = {0};
    bool extracts = false;
    kp_buffer_add(&from, "(SELECT kp_row, kp_line, json_extract(c0, [");
    for (size_t index = 0; index < read->selection_count; index++) {
        const json_field *field = (const json_field *)read->selections[index].field;
        add_pointer(&from, &field->field);
        const bool is_record =
            read->selections[index].form == KP_FORM_VALUE && field->field.declared == NULL;
        columns[index] = (kp_feed_column){
            .sql = is_record ? "record" : kp_arena_printf(arena, "found[%zu]", index + 1),
            .declared = field->field.declared,
            .path =
                is_record || !kp_form_is_typed(read->selections[index].form) ? NULL : &field->path,
            .is_record = is_record};
        from.failed |= columns[index].sql == NULL;
        extracts |= !is_record;
    }
    kp_buffer_printf(&from, "]) AS found, %s AS record FROM kp_text())",
                     extracts ? "c0" : VALID_RECORD);
    kp_feed feed = {.from = kp_arena_take(arena, &from), .columns = columns, .record = "record"};
    KP_TRY_ALLOC(feed.from, error);
    return run_feed(source, &feed, read, error);
}

static kp_status read_whole_records(kp_source *source, const kp_read *read, kp_error *error) {
    const kp_feed_column record = {.sql = VALID_RECORD, .is_record = true};
    return run_feed(source, &(kp_feed){.from = ALL_RECORDS, .columns = &record}, read, error);
}

static kp_status explain_unknown(kp_source *source, const char *name, kp_error *error) {
    answers names = {.arena = &source->arena};
    kp_status status = list_names(source, ALL_RECORDS, NULL, "", &names, error);
    if (status == KP_OK) {
        status = KP_FAIL_UNKNOWN_NAME(name, names.texts.items, names.texts.count,
                                      kp_source_name(source), error);
    }
    free((void *)names.texts.items);
    return status;
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    const json_state *state = source->state;
    for (size_t index = 0; index < state->fields.count; index++) {
        const json_field *known = state->fields.items[index];
        if (known->is_typed && kp_names_alike(kp_text_of(name), kp_text_of(known->field.name))) {
            *field = &known->field;
            return KP_OK;
        }
    }
    const char *spelling = NULL;
    kp_type type = KP_TYPE(NULL);
    KP_TRY(kp_json_survey(source, read_whole_records, name, &spelling, &type, error));
    if (spelling == NULL && kp_source_rows(source) > 0) {
        return explain_unknown(source, name, error);
    }
    spelling = spelling != NULL ? spelling : kp_arena_string(&source->arena, name);
    json_field *found = field_at(source, NULL, spelling);
    KP_TRY_ALLOC(found, error);
    found->is_typed = true;
    if (found->field.declared == NULL) {
        found->field.type = type;
    }
    *field = &found->field;
    return KP_OK;
}

typedef struct gap {
    const kp_source *source;
    const kp_field *field;
} gap;

static kp_status take_gap(void *context, const kp_text *cells, kp_error *error) {
    const gap *found = context;
    char file[24] = {0};
    memcpy(file, cells[0].data, KP_MIN(cells[0].size, sizeof file - 1));
    return kp_doubt_missing_column(found->source, found->field->name,
                                   kp_file_name(found->source, strtoull(file, NULL, 10)), error);
}

/* A file has a member that it writes as null, and all that would be within one. */
static kp_status find_gap(kp_source *source, const json_field *field, const kp_row_set *rows,
                          kp_error *error) {
    kp_buffer sql = {0};
    kp_buffer_printf(&sql,
                     "SELECT file::VARCHAR FROM (SELECT kp_row >> %d AS file FROM kp_text() GROUP "
                     "BY 1 HAVING NOT bool_or(json_exists(c0, ",
                     KP_ROW_BITS);
    kp_sql_add_string(&sql, kp_text_of(field->pointer));
    kp_buffer_add(&sql, ") OR coalesce(json_type(c0, ");
    kp_sql_add_string(&sql, (kp_text){field->pointer, 1 + strcspn(field->pointer + 1, "/")});
    kp_buffer_add(&sql, ") = 'NULL', false)) ORDER BY 1 LIMIT 1)");
    return ask(source, rows, &sql, take_gap, &(gap){source, &field->field}, error);
}

static kp_status feed_and_find_gaps(kp_source *source, const kp_read *read, kp_arena *arena,
                                    kp_error *error) {
    kp_sightings sightings;
    KP_TRY_ALLOC(kp_sightings_begin(&sightings, source, read, arena), error);
    kp_status status = feed_records(source, &sightings.read, arena, error);
    for (size_t index = 0; status == KP_OK && index < read->selection_count; index++) {
        kp_row_set rows;
        if (!kp_sightings_gaps(&sightings, index, &rows)) {
            status = KP_FAIL_MEMORY(error);
        } else if (kp_form_is_typed(read->selections[index].form) && kp_row_set_count(&rows) > 0) {
            status =
                find_gap(source, (const json_field *)read->selections[index].field, &rows, error);
        }
        kp_row_set_free(&rows);
    }
    return status;
}

static kp_status read_rows(kp_source *source, const kp_read *read, kp_error *error) {
    kp_arena arena = {0};
    const kp_status status =
        read->rows == NULL && source->file_count > 1 && !source->container->allow_missing_columns
            ? feed_and_find_gaps(source, read, &arena, error)
            : feed_records(source, read, &arena, error);
    kp_arena_free(&arena);
    return status;
}

static void close_table(kp_source *source) {
    json_state *state = source->state;
    kp_text_table_close(state->table);
    free((void *)state->fields.items);
    free((void *)state->columns.items);
    kp_text_index_free(&state->by_pointer);
}

kp_status kp_json_open(kp_source *source, kp_error *error) {
    static const kp_source_methods methods = {.find = find_field,
                                              .find_typed = find_typed,
                                              .read = read_rows,
                                              .close = close_table,
                                              .find_columns = find_columns,
                                              .find_arrays = find_arrays};
    json_state *state = KP_NEW(&source->arena, json_state, 1);
    KP_TRY_ALLOC(state, error);
    source->methods = &methods;
    source->state = state;
    KP_TRY(kp_text_table_open(source, KP_INPUT_JSON, &state->table, error));
    KP_TRY(add_columns(source, FIRST_RECORDS, NULL, error));
    return kp_declare_types(source, error);
}

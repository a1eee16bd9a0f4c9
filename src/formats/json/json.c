/* JSON has no header, so the first records stand in for one. A name that they lack, or spell
 * differently, is sought in every record before it is called unknown. */
#include "formats/json/json.h"

#include "formats/json/read.h"
#include "formats/json/schema.h"
#include "formats/json/unwrap.h"
#include "formats/json/write.h"
#include "source/declared.h"
#include "source/file_sink.h"
#include "source/files.h"

typedef struct json_state {
    kp_json_field record; /* the parent of the columns */
    KP_VECTOR(kp_json_field *) fields;
    KP_VECTOR(const kp_field *) columns;
} json_state;

/* The names within the objects at the field: those of the first records, or else of all. */
static kp_status learn_names(kp_source *source, kp_json_field *field, kp_json_extent extent,
                             kp_error *error) {
    const json_state *state = source->state;
    if (field->named < extent) {
        const kp_json_path *path = field != &state->record ? &field->path : NULL;
        KP_TRY(kp_json_list_names(source, path, extent, NULL, &field->names, error));
        field->named = extent;
    }
    return KP_OK;
}

/* NULL when out of memory, or when given the NULL of a failed allocation. */
static kp_json_field *field_at(kp_source *source, kp_json_field *parent, const char *member) {
    json_state *state = source->state;
    if (member == NULL) {
        return NULL;
    }
    const size_t known = kp_text_index_find(&parent->children, kp_text_of(member));
    if (known != KP_NOT_INDEXED) {
        return state->fields.items[known];
    }
    const bool is_nested = parent != &state->record;
    const char *name =
        is_nested ? kp_arena_printf(&source->arena, "%s.%s", parent->field.name, member) : member;
    kp_json_field *field = KP_NEW(&source->arena, kp_json_field, 1);
    if (name == NULL || field == NULL || !KP_RESERVE(state->fields, state->fields.count + 1) ||
        !kp_text_index_add(&parent->children, kp_text_of(member), state->fields.count)) {
        return NULL;
    }
    state->fields.items[state->fields.count++] = field;
    *field =
        (kp_json_field){.field = {.name = name, .kind = KP_KIND_TEXT, .notation = KP_NOTATION_JSON},
                        .path = {is_nested ? &parent->path : NULL, kp_text_of(member)}};
    return field;
}

static kp_status add_columns(kp_source *source, const kp_json_names *names, kp_error *error) {
    json_state *state = source->state;
    for (size_t index = 0; index < names->list.count; index++) {
        kp_json_field *field = field_at(source, &state->record, names->list.items[index]);
        KP_TRY_ALLOC(field != NULL && (field->is_column || KP_PUSH(state->columns, &field->field)),
                     error);
        field->is_column = true;
        source->columns = state->columns.items;
        source->column_count = state->columns.count;
    }
    return KP_OK;
}

static kp_status find_columns(kp_source *source, const kp_row_set *rows, kp_error *error) {
    json_state *state = source->state;
    if (rows == NULL) {
        KP_TRY(learn_names(source, &state->record, KP_JSON_ALL_RECORDS, error));
        return add_columns(source, &state->record.names, error);
    }
    kp_json_names names = {0};
    kp_status status = kp_json_list_names(source, NULL, KP_JSON_ALL_RECORDS, rows, &names, error);
    status = status == KP_OK ? add_columns(source, &names, error) : status;
    kp_json_names_free(&names);
    return status;
}

static kp_names names_within(const kp_source *source, const kp_json_field *parent) {
    const kp_json_names *names = &parent->names;
    return (kp_names){names->list.items, names->list.count, kp_source_name(source), &names->index};
}

static kp_status explain_unknown(kp_source *source, kp_json_field *parent, const char *name,
                                 kp_error *error) {
    KP_TRY(learn_names(source, parent, KP_JSON_ALL_RECORDS, error));
    return KP_FAIL_UNKNOWN_NAME(names_within(source, parent), name, error);
}

static kp_status find_field(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    kp_json_field *reached = &((json_state *)source->state)->record;
    for (kp_text path = kp_text_of(name);;) {
        const kp_json_names *names = &reached->names;
        KP_TRY(learn_names(source, reached, KP_JSON_FIRST_RECORDS, error));
        if (kp_name_index_first(&names->index, path, KP_NAME_EXACT) == KP_NO_NAME) {
            KP_TRY(learn_names(source, reached, KP_JSON_ALL_RECORDS, error));
        }
        kp_text head = path;
        size_t index = KP_NO_NAME;
        KP_TRY(kp_names_match_head(names_within(source, reached), &head, &index, error));
        if (index == KP_NO_NAME && kp_source_rows(source) > 0) {
            return explain_unknown(source, reached, name, error);
        }
        /* Data without a record has every field, and no rows. */
        reached = field_at(source, reached,
                           index != KP_NO_NAME ? names->list.items[index]
                                               : kp_arena_text(&source->arena, path));
        KP_TRY_ALLOC(reached, error);
        if (index == KP_NO_NAME || head.size == path.size) {
            *field = &reached->field;
            return KP_OK;
        }
        path = kp_path_rest(path, head);
    }
}

static kp_status find_arrays(kp_source *source, const kp_field *field, bool *has_arrays,
                             kp_error *error) {
    return kp_json_find_arrays(source, &((const kp_json_field *)field)->path, has_arrays, error);
}

static kp_status find_typed(kp_source *source, const char *name, const kp_field **field,
                            kp_error *error) {
    json_state *state = source->state;
    for (size_t index = 0; index < state->fields.count; index++) {
        const kp_json_field *known = state->fields.items[index];
        if (known->is_typed && kp_names_alike(kp_text_of(name), kp_text_of(known->field.name))) {
            *field = &known->field;
            return KP_OK;
        }
    }
    const char *spelling = NULL;
    kp_type type = KP_TYPE(NULL);
    KP_TRY(kp_json_infer_type(source, name, &spelling, &type, error));
    if (spelling == NULL && kp_source_rows(source) > 0) {
        return explain_unknown(source, &state->record, name, error);
    }
    spelling = spelling != NULL ? spelling : kp_arena_string(&source->arena, name);
    kp_json_field *found = field_at(source, &state->record, spelling);
    KP_TRY_ALLOC(found, error);
    found->is_typed = true;
    if (found->field.declared == NULL) {
        found->field.type = type;
    }
    *field = &found->field;
    return KP_OK;
}

static void free_field(kp_json_field *field) {
    kp_json_names_free(&field->names);
    kp_text_index_free(&field->children);
}

static void close_table(kp_source *source) {
    json_state *state = source->state;
    kp_text_table_close(source->text_table);
    free_field(&state->record);
    for (size_t index = 0; index < state->fields.count; index++) {
        free_field(state->fields.items[index]);
    }
    free((void *)state->fields.items);
    free((void *)state->columns.items);
}

static kp_status open_json(kp_source *source, kp_error *error) {
    static const kp_source_methods methods = {.find = find_field,
                                              .find_typed = find_typed,
                                              .read = kp_json_read,
                                              .close = close_table,
                                              .find_columns = find_columns,
                                              .find_arrays = find_arrays,
                                              .stamp = kp_text_table_stamp};
    json_state *state = KP_NEW(&source->arena, json_state, 1);
    KP_TRY_ALLOC(state, error);
    source->methods = &methods;
    source->state = state;
    source->was_misread = true; /* it showed every fraction as a double */
    KP_TRY(kp_text_table_open(source, (kp_text_syntax){.is_json = true, .unwrap = kp_json_unwrap},
                              error));
    KP_TRY(learn_names(source, &state->record, KP_JSON_FIRST_RECORDS, error));
    KP_TRY(add_columns(source, &state->record.names, error));
    return kp_declare_types(source, error);
}

static const kp_file_sink sink = {{".jsonl", ".ndjson"}, KP_FORM_WRITTEN, kp_json_write};

const kp_input_format kp_json_format = {
    .title = "JSON",
    .names = {"jsonl", "json"},
    .endings = {".json", ".jsonl", ".ndjson"},
    .traits = KP_HAS_RECORDS | KP_HAS_PARTITIONS,
    .open = open_json,
    .sink = &sink,
};

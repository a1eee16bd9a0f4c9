#include "formats/parquet/fields.h"

#include "duckdb/values.h"
#include "source/declared.h"
#include "source/files.h"
#include "source/names.h"

static const char *first_file(const kp_parquet_fields *fields, size_t layout) {
    return kp_file_name(fields->source, fields->layouts->items[layout].files.items[0]);
}

static const char *describe_conflict(const kp_parquet_fields *fields, const kp_parquet_field *field,
                                     size_t layout) {
    /* An earlier layout that is at odds with this one by itself, else the first. */
    size_t rival = SIZE_MAX;
    for (size_t earlier = layout; earlier-- > 0;) {
        const kp_sql_type *type = field->places[earlier].type;
        kp_sql_type widened = type != NULL ? *type : (kp_sql_type){0};
        if (type != NULL &&
            (rival == SIZE_MAX ||
             !kp_sql_type_widen(&widened, field->places[layout].type, &fields->source->arena))) {
            rival = earlier;
        }
    }
    if (rival == SIZE_MAX) {
        return NULL;
    }
    /* As strings, 1 and 1.0 would differ. */
    const bool has_number = kp_sql_type_is_number(field->places[rival].type) ||
                            kp_sql_type_is_number(field->places[layout].type);
    kp_buffer text = {0};
    kp_buffer_printf(&text, "the field '%s' is ", field->field.name);
    kp_sql_add_type(&text, field->places[rival].type);
    kp_buffer_printf(&text, " in %s but ", first_file(fields, rival));
    kp_sql_add_type(&text, field->places[layout].type);
    kp_buffer_printf(&text,
                     " in %s, and no type holds both without loss; say how to compare them, as in "
                     "--type '%s=%s'",
                     first_file(fields, layout), field->field.name,
                     has_number ? "decimal(38,9)" : "string");
    return kp_arena_take(&fields->source->arena, &text);
}

static bool explain_flaws(const kp_parquet_fields *fields, kp_parquet_field *field) {
    kp_arena *arena = &fields->source->arena;
    kp_field *shown = &field->field;
    if ((field->type.flaws & (KP_FLAW_ROUNDS_DECIMAL | KP_FLAW_UNKNOWN_TYPE)) != 0) {
        shown->refusal = kp_arena_printf(
            arena, "the field '%s' of %s can't be read exactly: %s; write it as a string",
            shown->name, kp_source_name(fields->source),
            (field->type.flaws & KP_FLAW_ROUNDS_DECIMAL) != 0
                ? "decimals of more than 38 digits are rounded"
                : "its type has no defined equality");
        return shown->refusal != NULL;
    }
    if ((field->type.flaws & KP_FLAW_CUTS_NANOSECONDS) != 0) {
        shown->blur = kp_arena_printf(
            arena,
            "the field '%s' of %s can't be read exactly: its nanoseconds are cut to microseconds, "
            "where some keys are equal; if microseconds are enough, add --type '%s=%s'",
            shown->name, kp_source_name(fields->source), shown->name,
            field->type.id == DUCKDB_TYPE_TIMESTAMP || field->type.id == DUCKDB_TYPE_TIMESTAMP_TZ
                ? "timestamp"
                : "string");
        return shown->blur != NULL;
    }
    return true;
}

/* Works out the field's type from its places. */
static bool settle(const kp_parquet_fields *fields, kp_parquet_field *field) {
    field->type = (kp_sql_type){.id = DUCKDB_TYPE_SQLNULL};
    for (size_t layout = 0; layout < fields->layouts->count; layout++) {
        const kp_sql_type *type = field->places[layout].type;
        if (type == NULL) {
            continue;
        }
        const unsigned flaws = field->type.flaws | type->flaws;
        if (field->field.refusal == NULL &&
            !kp_sql_type_widen(&field->type, type, &fields->source->arena)) {
            field->type = (kp_sql_type){.id = DUCKDB_TYPE_VARCHAR};
            field->field.refusal = describe_conflict(fields, field, layout);
            if (field->field.refusal == NULL) {
                return false;
            }
        }
        field->type.flaws = flaws;
    }
    field->field.kind = kp_sql_type_kind(&field->type);
    const duckdb_type id = field->type.id;
    field->field.notation = id == DUCKDB_TYPE_FLOAT || id == DUCKDB_TYPE_DOUBLE ? KP_NOTATION_REAL
                            : kp_sql_type_is_number(&field->type)               ? KP_NOTATION_EXACT
                            : id == DUCKDB_TYPE_BOOLEAN    ? KP_NOTATION_BOOLEAN
                            : field->type.member_count > 0 ? KP_NOTATION_JSON
                                                           : KP_NOTATION_TEXT;
    field->field.stored_type = &field->type;
    field->field.is_array = field->type.id == DUCKDB_TYPE_LIST;
    return explain_flaws(fields, field);
}

static kp_parquet_field *new_field(const kp_parquet_fields *fields, const char *name) {
    kp_arena *arena = &fields->source->arena;
    kp_parquet_field *field = KP_NEW(arena, kp_parquet_field, 1);
    kp_parquet_place *places = KP_NEW(arena, kp_parquet_place, fields->layouts->count);
    if (field == NULL || places == NULL) {
        return NULL;
    }
    *field = (kp_parquet_field){.field.name = name, .places = places};
    return field;
}

/* A column that the layout doesn't fill yet, and whose name matches. */
static kp_parquet_field *free_column(const kp_parquet_fields *fields, const kp_name_index *names,
                                     size_t layout, const char *name, kp_likeness likeness) {
    size_t index = kp_name_index_first(names, kp_text_of(name), likeness);
    while (index != KP_NO_NAME && fields->all.items[index]->places[layout].type != NULL) {
        index = kp_name_index_next(names, index, likeness);
    }
    return index != KP_NO_NAME ? fields->all.items[index] : NULL;
}

/* Exact names are placed first, so that a name that is merely alike can't take their column. */
static bool place_columns(kp_parquet_fields *fields, kp_name_index *names, size_t layout) {
    kp_arena *arena = &fields->source->arena;
    const kp_sql_type *row = &fields->layouts->items[layout].row;
    bool *is_placed = KP_NEW(arena, bool, row->member_count);
    for (int pass = 0; is_placed != NULL && pass < 2; pass++) {
        for (size_t index = 0; index < row->member_count; index++) {
            const kp_sql_type *type = &row->members[index];
            if (is_placed[index]) {
                continue;
            }
            kp_parquet_field *column = free_column(fields, names, layout, type->name,
                                                   pass == 0 ? KP_NAME_EXACT : KP_NAME_ALIKE);
            if (column == NULL && pass == 0) {
                continue;
            }
            if (column == NULL) {
                column = new_field(fields, type->name);
                if (column == NULL || !KP_PUSH(fields->all, column) ||
                    !kp_name_index_add(names, kp_text_of(type->name))) {
                    return false;
                }
            }
            column->places[layout] =
                (kp_parquet_place){kp_arena_printf(arena, "c%zu", index), type};
            is_placed[index] = true;
            if (column->places[layout].sql == NULL) {
                return false;
            }
        }
    }
    return is_placed != NULL;
}

/* Follows a dotted path from `place` into a struct, and adds the members' names to `name`. */
static kp_status descend(kp_source *source, kp_parquet_place *place, kp_text path, kp_buffer *name,
                         kp_error *error) {
    const kp_sql_type *parent = place->type;
    place->type = NULL;
    if (parent == NULL || parent->id != DUCKDB_TYPE_STRUCT) {
        return KP_OK;
    }
    const char **names = KP_NEW(&source->arena, const char *, parent->member_count);
    KP_TRY_ALLOC(names, error);
    for (size_t index = 0; index < parent->member_count; index++) {
        names[index] = parent->members[index].name;
    }
    kp_text head = path;
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_match_head(&head, names, parent->member_count, kp_source_name(source), &index,
                               error));
    if (index == KP_NO_NAME) {
        return KP_OK;
    }
    kp_buffer sql = {0};
    kp_buffer_printf(&sql, "struct_extract(%s, ", place->sql);
    kp_sql_add_string(&sql, kp_text_of(parent->members[index].sql_name));
    kp_buffer_add_byte(&sql, ')');
    *place = (kp_parquet_place){kp_arena_take(&source->arena, &sql), &parent->members[index]};
    KP_TRY_ALLOC(place->sql, error);
    kp_buffer_printf(name, ".%s", names[index]);
    return head.size == path.size ? KP_OK
                                  : descend(source, place, kp_path_rest(path, head), name, error);
}

/* Leaves `field` NULL when no layout has the member. */
static kp_status find_member(kp_parquet_fields *fields, const kp_parquet_field *column,
                             kp_text path, kp_parquet_field **field, kp_error *error) {
    kp_parquet_field *member = new_field(fields, NULL);
    KP_TRY_ALLOC(member, error);
    for (size_t layout = 0; layout < fields->layouts->count; layout++) {
        kp_buffer name = {0};
        kp_buffer_add(&name, column->field.name);
        member->places[layout] = column->places[layout];
        const kp_status status =
            descend(fields->source, &member->places[layout], path, &name, error);
        const char *spelt = kp_arena_take(&fields->source->arena, &name);
        KP_TRY(status);
        KP_TRY_ALLOC(spelt, error);
        if (member->field.name == NULL && member->places[layout].type != NULL) {
            member->field.name = spelt;
        }
    }
    if (member->field.name == NULL) {
        return KP_OK;
    }
    for (size_t index = fields->source->column_count; index < fields->all.count; index++) {
        if (strcmp(fields->all.items[index]->field.name, member->field.name) == 0) {
            *field = fields->all.items[index];
            return KP_OK;
        }
    }
    KP_TRY_ALLOC(settle(fields, member) && KP_PUSH(fields->all, member), error);
    *field = member;
    return KP_OK;
}

static kp_status doubt_if_missing(const kp_parquet_fields *fields, const kp_parquet_field *field,
                                  kp_error *error) {
    for (size_t layout = 0; layout < fields->layouts->count; layout++) {
        const kp_parquet_layout *own = &fields->layouts->items[layout];
        for (size_t at = 0; field->places[layout].type == NULL && at < own->files.count; at++) {
            const size_t file = own->files.items[at];
            if (fields->source->file_rows[file] > 0) {
                return kp_doubt_missing_column(fields->source, field->field.name,
                                               kp_file_name(fields->source, file), error);
            }
        }
    }
    return KP_OK;
}

kp_status kp_parquet_fields_find(kp_parquet_fields *fields, const char *name,
                                 kp_parquet_field **field, kp_error *error) {
    const kp_source *source = fields->source;
    const char *const *names = fields->names;
    const kp_text path = kp_text_of(name);
    kp_text head = path;
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_match_head(&head, names, source->column_count, kp_source_name(source), &index,
                               error));
    *field = index != KP_NO_NAME && head.size == path.size ? fields->all.items[index] : NULL;
    if (index != KP_NO_NAME && *field == NULL) {
        KP_TRY(
            find_member(fields, fields->all.items[index], kp_path_rest(path, head), field, error));
    }
    if (*field == NULL) {
        return KP_FAIL_UNKNOWN_NAME(name, names, source->column_count, kp_source_name(source),
                                    error);
    }
    return doubt_if_missing(fields, *field, error);
}

/* Spark cuts those of INT96 too, and can't read the others at all. */
static bool has_nanosecond_timestamps(const kp_sql_type *type) {
    bool found =
        type->id == DUCKDB_TYPE_TIMESTAMP_NS ||
        (type->id == DUCKDB_TYPE_TIMESTAMP_TZ && (type->flaws & KP_FLAW_CUTS_NANOSECONDS) != 0);
    for (size_t index = 0; !found && index < type->member_count; index++) {
        found = has_nanosecond_timestamps(&type->members[index]);
    }
    return found;
}

kp_status kp_parquet_fields_find_typed(kp_parquet_fields *fields, const char *name,
                                       const kp_field **field, kp_error *error) {
    kp_source *source = fields->source;
    const char *place = kp_source_name(source);
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_match_alone(name, fields->names, source->column_count, place, &index, error));
    if (index == KP_NO_NAME) {
        return KP_FAIL_UNKNOWN_NAME(name, fields->names, source->column_count, place, error);
    }
    kp_parquet_field *column = fields->all.items[index];
    *field = &column->field;
    if (column->field.declared != NULL && column->field.refusal == NULL) {
        return doubt_if_missing(fields, column, error);
    }
    const bool is_flawed =
        (column->type.flaws & (KP_FLAW_ROUNDS_DECIMAL | KP_FLAW_UNKNOWN_TYPE)) != 0;
    if (column->field.refusal != NULL && !is_flawed) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s", column->field.refusal);
    }
    KP_TRY_ALLOC(kp_value_type_of(&column->type, &source->arena, &column->field.type), error);
    if (has_nanosecond_timestamps(&column->type)) {
        KP_TRY_ALLOC(kp_notes_add(source->setup.warnings,
                                  "the field '%s' of %s is in nanoseconds, which a filter cuts to "
                                  "microseconds",
                                  column->field.name, place),
                     error);
    }
    return doubt_if_missing(fields, column, error);
}

/* A declared type is read from the value's text, which settles a conflict between files and says
 * that cut nanoseconds don't matter. */
static void lift_doubts(kp_parquet_field *field) {
    field->field.blur = NULL;
    if ((field->type.flaws & KP_FLAW_ROUNDS_DECIMAL) == 0) {
        field->field.refusal = NULL;
    }
}

kp_status kp_parquet_fields_init(kp_parquet_fields *fields, kp_error *error) {
    kp_source *source = fields->source;
    kp_name_index names = {0};
    bool is_placed = true;
    for (size_t layout = 0; is_placed && layout < fields->layouts->count; layout++) {
        is_placed = place_columns(fields, &names, layout);
    }
    kp_name_index_free(&names);
    KP_TRY_ALLOC(is_placed, error);
    const kp_field **columns = KP_NEW(&source->arena, const kp_field *, fields->all.count);
    fields->names = KP_NEW(&source->arena, const char *, fields->all.count);
    KP_TRY_ALLOC(columns && fields->names, error);
    for (size_t index = 0; index < fields->all.count; index++) {
        KP_TRY_ALLOC(settle(fields, fields->all.items[index]), error);
        columns[index] = &fields->all.items[index]->field;
        fields->names[index] = columns[index]->name;
    }
    source->columns = columns;
    source->column_count = fields->all.count;
    KP_TRY(kp_declare_types(source, error));
    for (size_t index = 0; index < fields->all.count; index++) {
        if (fields->all.items[index]->field.declared != NULL) {
            lift_doubts(fields->all.items[index]);
        }
    }
    return KP_OK;
}

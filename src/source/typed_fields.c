#include "source/typed_fields.h"

#include "source/declared.h"
#include "source/files.h"
#include "source/notation.h"
#include "source/stamp.h"
#include "value/key.h"
#include "value/misread.h"
#include "value/widen.h"

static void add_type_and_file(kp_buffer *text, const kp_source *source, const kp_typed_field *field,
                              size_t schema) {
    const kp_typed_fields *fields = source->state;
    kp_type_add_name(text, *field->places[schema].type);
    kp_buffer_printf(text, " in %s", kp_file_name(source, fields->schemas[schema].first_file));
}

/* A type to declare under which equal values stay equal, or NULL. As strings, 1 and 1.0 would
 * differ, and so would a UUID and its bytes. */
static const char *common_text_type(kp_type a, kp_type b) {
    const kp_type other = a.kind == KP_TYPE_STRING ? b : a;
    if (kp_is_collection(a) || kp_is_collection(b)) {
        return NULL;
    }
    if (kp_is_number(a) || kp_is_number(b)) {
        return "decimal(38,9)";
    }
    if (a.kind != KP_TYPE_STRING && b.kind != KP_TYPE_STRING) {
        return NULL;
    }
    return kp_is_datetime(other)           ? "timestamp"
           : other.kind == KP_TYPE_BOOLEAN ? "boolean"
           : other.kind == KP_TYPE_BINARY  ? "string"
                                           : NULL;
}

static const char *describe_conflict(kp_source *source, const kp_typed_field *field,
                                     size_t schema) {
    const kp_type *own = field->places[schema].type;
    /* An earlier schema that is at odds with this one by itself, else the nearest. */
    size_t rival = SIZE_MAX;
    for (size_t earlier = schema; earlier-- > 0;) {
        const kp_type *type = field->places[earlier].type;
        kp_type widened = type != NULL ? *type : KP_TYPE(NULL);
        if (type != NULL && (rival == SIZE_MAX || !kp_type_widen(&widened, own, &source->arena))) {
            rival = earlier;
        }
    }
    if (rival == SIZE_MAX) {
        return NULL;
    }
    const char *common = common_text_type(*field->places[rival].type, *own);
    kp_buffer text = {0};
    kp_buffer_printf(&text, "the field '%s' is ", field->field.name);
    add_type_and_file(&text, source, field, rival);
    kp_buffer_add(&text, " but ");
    add_type_and_file(&text, source, field, schema);
    kp_buffer_add(&text, ", and no type holds both without loss; ");
    if (common != NULL) {
        kp_buffer_printf(&text, "say how to compare them, as in --type '%s=%s'", field->field.name,
                         common);
    } else {
        kp_buffer_add(&text, "write it with one type in every file");
    }
    return kp_arena_take(&source->arena, &text);
}

static const char *find_incomparable(const kp_type *type) {
    const char *found = type->incomparable;
    for (size_t index = 0; found == NULL && index < type->member_count; index++) {
        found = find_incomparable(&type->members[index]);
    }
    return found;
}

/* Works out the field's type from its places. */
static bool settle(kp_source *source, kp_typed_field *field) {
    const kp_typed_fields *fields = source->state;
    kp_field *shown = &field->field;
    field->stored = KP_TYPE(NULL);
    shown->stored_type = &field->stored;
    for (size_t schema = 0; schema < fields->schema_count && shown->refusal == NULL; schema++) {
        const kp_type *type = field->places[schema].type;
        if (type != NULL && !kp_type_widen(&field->stored, type, &source->arena)) {
            field->stored = KP_TYPE(STRING);
            shown->refusal = describe_conflict(source, field, schema);
            if (shown->refusal == NULL) {
                return false;
            }
        }
    }
    shown->kind = kp_key_kind(&field->stored);
    shown->notation = kp_notation_of(field->stored);
    source->was_misread |= kp_type_any(field->stored, kp_was_misread) ||
                           (field->stored.kind == KP_TYPE_DURATION && fields->schema_count > 1);
    shown->is_array = field->stored.kind == KP_TYPE_ARRAY;
    const char *incomparable = find_incomparable(&field->stored);
    if (incomparable != NULL) {
        shown->refusal = kp_arena_printf(
            &source->arena,
            "the field '%s' of %s can't be read exactly: %s has no defined equality; convert it to "
            "strings or numbers",
            shown->name, kp_source_name(source), incomparable);
    }
    return incomparable == NULL || shown->refusal != NULL;
}

/* Marks where one file's type, `own`, makes a filter's view of the widened one doubtful. */
static bool mark_doubts(kp_arena *arena, kp_type *seen, const kp_type *stored, const kp_type *own,
                        kp_gap gap) {
    /* A filter sees a duration's number, which would then depend on the other files. */
    if (own->kind == KP_TYPE_DURATION && own->unit != stored->unit) {
        seen->kind = KP_TYPE_OPAQUE;
    }
    const bool is_struct = own->kind == KP_TYPE_STRUCT;
    bool is_marked = true;
    for (size_t index = 0; is_marked && seen->kind == own->kind && index < seen->member_count;
         index++) {
        kp_type *member = (kp_type *)&seen->members[index];
        const size_t place = is_struct ? kp_member_named(own, member->name, index) : index;
        kp_gap inner = gap;
        inner.path = is_struct ? kp_arena_printf(arena, "%s.%s", gap.path, member->name) : gap.path;
        if (inner.path == NULL) {
            return false;
        }
        if (place < own->member_count) {
            is_marked =
                mark_doubts(arena, member, &stored->members[index], &own->members[place], inner);
        } else if (member->gap == NULL && gap.file != NULL) {
            member->gap = KP_COPY(arena, &inner, 1, 0);
            is_marked = member->gap != NULL;
        }
    }
    return is_marked;
}

static bool plan_for_filters(kp_source *source, kp_typed_field *field) {
    const kp_typed_fields *fields = source->state;
    kp_type *seen = &field->field.type;
    if (field->for_filters.to != NULL) {
        return true;
    }
    bool is_planned = kp_type_for_filters(&field->stored, &source->arena, seen);
    for (size_t schema = 0; is_planned && fields->schema_count > 1 && schema < fields->schema_count;
         schema++) {
        const size_t file = fields->schemas[schema].first_file_with_rows;
        const kp_gap gap = {field->field.name, field->field.name,
                            file != KP_NO_FILE ? kp_file_name(source, file) : NULL};
        const kp_type *own = field->places[schema].type;
        is_planned = own == NULL || mark_doubts(&source->arena, seen, &field->stored, own, gap);
    }
    return is_planned &&
           kp_conversion_plan(&field->stored, seen, false, &source->arena, &field->for_filters);
}

/* It becomes the source's when it is pushed to `all`. */
static kp_typed_field *new_field(kp_source *source, const char *name) {
    const kp_typed_fields *fields = source->state;
    kp_typed_field *field = KP_NEW(&source->arena, kp_typed_field, 1);
    kp_place *places = KP_NEW(&source->arena, kp_place, fields->schema_count);
    if (field == NULL || places == NULL) {
        return NULL;
    }
    *field = (kp_typed_field){.field.name = name, .number = fields->all.count, .places = places};
    return field;
}

/* A column that the schema doesn't fill yet, and whose name matches. */
static kp_typed_field *free_column(const kp_typed_fields *fields, size_t schema, const char *name,
                                   kp_likeness likeness) {
    size_t index = kp_name_index_first(&fields->index, kp_text_of(name), likeness);
    while (index != KP_NO_NAME && fields->all.items[index]->places[schema].type != NULL) {
        index = kp_name_index_next(&fields->index, index, likeness);
    }
    return index != KP_NO_NAME ? fields->all.items[index] : NULL;
}

/* Exact names are placed first, so that a name that is merely alike can't take their column. */
static bool place_columns(kp_source *source, size_t schema) {
    kp_typed_fields *fields = source->state;
    const kp_type *row = fields->schemas[schema].row;
    bool *is_placed = KP_NEW(&source->arena, bool, row->member_count);
    size_t *paths = KP_NEW(&source->arena, size_t, row->member_count);
    for (int pass = 0; is_placed != NULL && paths != NULL && pass < 2; pass++) {
        for (size_t index = 0; index < row->member_count; index++) {
            const kp_type *type = &row->members[index];
            kp_typed_field *column = is_placed[index] || schema == 0
                                         ? NULL
                                         : free_column(fields, schema, type->name,
                                                       pass == 0 ? KP_NAME_EXACT : KP_NAME_ALIKE);
            if (is_placed[index] || (column == NULL && pass == 0)) {
                continue;
            }
            if (column == NULL) {
                column = new_field(source, type->name);
                if (column == NULL || !KP_PUSH(fields->all, column) ||
                    !kp_name_index_add(&fields->index, kp_text_of(type->name))) {
                    return false;
                }
            }
            paths[index] = index;
            column->places[schema] = (kp_place){type, &paths[index], 1};
            is_placed[index] = true;
        }
    }
    return is_placed != NULL && paths != NULL;
}

/* Follows a dotted path from `place` into a struct, and adds the members' names to `name`. */
static kp_status descend(kp_source *source, kp_place *place, kp_text path, kp_buffer *name,
                         kp_error *error) {
    const kp_type *parent = place->type;
    place->type = NULL;
    if (parent == NULL || parent->kind != KP_TYPE_STRUCT || parent->incomparable != NULL) {
        return KP_OK;
    }
    const char **names = KP_NEW(&source->arena, const char *, parent->member_count);
    size_t *steps = KP_NEW(&source->arena, size_t, place->depth + 1);
    KP_TRY_ALLOC(names && steps, error);
    for (size_t index = 0; index < parent->member_count; index++) {
        names[index] = parent->members[index].name;
    }
    kp_text head = path;
    size_t index = KP_NO_NAME;
    const kp_names members = {names, parent->member_count, kp_source_name(source), NULL};
    KP_TRY(kp_names_match_head(members, &head, &index, error));
    if (index == KP_NO_NAME) {
        return KP_OK;
    }
    memcpy(steps, place->path, place->depth * sizeof *steps);
    steps[place->depth] = index;
    *place = (kp_place){&parent->members[index], steps, place->depth + 1};
    kp_buffer_printf(name, ".%s", names[index]);
    return head.size == path.size ? KP_OK
                                  : descend(source, place, kp_path_rest(path, head), name, error);
}

/* Leaves `field` NULL when no schema has the member. */
static kp_status find_member(kp_source *source, const kp_typed_field *column, kp_text path,
                             kp_typed_field **field, kp_error *error) {
    kp_typed_fields *fields = source->state;
    kp_typed_field *member = new_field(source, NULL);
    KP_TRY_ALLOC(member, error);
    for (size_t schema = 0; schema < fields->schema_count; schema++) {
        kp_buffer name = {0};
        kp_buffer_add(&name, column->field.name);
        member->places[schema] = column->places[schema];
        const kp_status status = descend(source, &member->places[schema], path, &name, error);
        const char *spelt = kp_arena_take(&source->arena, &name);
        KP_TRY(status);
        KP_TRY_ALLOC(spelt, error);
        if (member->field.name == NULL && member->places[schema].type != NULL) {
            member->field.name = spelt;
        }
    }
    if (member->field.name == NULL) {
        return KP_OK;
    }
    for (size_t index = source->column_count; index < fields->all.count; index++) {
        if (strcmp(fields->all.items[index]->field.name, member->field.name) == 0) {
            *field = fields->all.items[index];
            return KP_OK;
        }
    }
    KP_TRY_ALLOC(settle(source, member) && plan_for_filters(source, member) &&
                     KP_PUSH(fields->all, member),
                 error);
    *field = member;
    return KP_OK;
}

static kp_status doubt_if_missing(const kp_source *source, const kp_typed_field *field,
                                  kp_error *error) {
    const kp_typed_fields *fields = source->state;
    for (size_t schema = 0; schema < fields->schema_count; schema++) {
        const size_t file = fields->schemas[schema].first_file_with_rows;
        if (field->places[schema].type == NULL && file != KP_NO_FILE) {
            return kp_doubt_missing_column(source, field->field.name, kp_file_name(source, file),
                                           error);
        }
    }
    return KP_OK;
}

static kp_names column_names(const kp_source *source) {
    const kp_typed_fields *fields = source->state;
    return (kp_names){fields->names, source->column_count, kp_source_name(source), &fields->index};
}

kp_status kp_typed_find(kp_source *source, const char *name, const kp_field **field,
                        kp_error *error) {
    const kp_typed_fields *fields = source->state;
    const kp_text path = kp_text_of(name);
    kp_text head = path;
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_match_head(column_names(source), &head, &index, error));
    kp_typed_field *found =
        index != KP_NO_NAME && head.size == path.size ? fields->all.items[index] : NULL;
    if (index != KP_NO_NAME && found == NULL) {
        KP_TRY(
            find_member(source, fields->all.items[index], kp_path_rest(path, head), &found, error));
    }
    if (found == NULL) {
        return KP_FAIL_UNKNOWN_NAME(column_names(source), name, error);
    }
    *field = &found->field;
    return doubt_if_missing(source, found, error);
}

kp_status kp_typed_find_typed(kp_source *source, const char *name, const kp_field **field,
                              kp_error *error) {
    const kp_typed_fields *fields = source->state;
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_find_alone(column_names(source), name, &index, error));
    kp_typed_field *column = fields->all.items[index];
    *field = &column->field;
    if (column->field.declared != NULL) {
        return doubt_if_missing(source, column, error);
    }
    if (column->field.refusal != NULL && find_incomparable(&column->stored) == NULL) {
        return KP_FAIL(error, KP_ERROR_USAGE, "%s", column->field.refusal);
    }
    KP_TRY_ALLOC(plan_for_filters(source, column), error);
    return doubt_if_missing(source, column, error);
}

kp_status kp_typed_fields_init(kp_source *source, const kp_schema *schemas, size_t schema_count,
                               kp_error *error) {
    kp_typed_fields *fields = source->state;
    *fields = (kp_typed_fields){.schemas = schemas, .schema_count = schema_count};
    for (size_t schema = 0; schema < schema_count; schema++) {
        KP_TRY_ALLOC(place_columns(source, schema), error);
    }
    const kp_field **columns = KP_NEW(&source->arena, const kp_field *, fields->all.count);
    fields->names = KP_NEW(&source->arena, const char *, fields->all.count);
    KP_TRY_ALLOC(columns && fields->names, error);
    for (size_t index = 0; index < fields->all.count; index++) {
        KP_TRY_ALLOC(settle(source, fields->all.items[index]), error);
        columns[index] = &fields->all.items[index]->field;
        fields->names[index] = columns[index]->name;
    }
    source->columns = columns;
    source->column_count = fields->all.count;
    KP_TRY(kp_declare_types(source, error));
    /* A declared type is read from the value's text, which settles a conflict between files, and
     * the many encodings of a variant. */
    for (size_t index = 0; index < fields->all.count; index++) {
        kp_typed_field *field = fields->all.items[index];
        const char *incomparable = find_incomparable(&field->stored);
        if (field->field.declared != NULL &&
            (incomparable == NULL || strcmp(incomparable, KP_VARIANT) == 0)) {
            field->field.refusal = NULL;
        }
    }
    return KP_OK;
}

void kp_typed_stamp(size_t schema, kp_fields fields, kp_buffer *out) {
    for (size_t index = 0; index < fields.count; index++) {
        const kp_place *place = &((const kp_typed_field *)fields.items[index])->places[schema];
        const size_t depth = place->type != NULL ? place->depth : 0;
        kp_stamp_add_number(out, depth);
        kp_buffer_append(out, place->path, depth * sizeof *place->path);
    }
}

void kp_typed_fields_free(kp_typed_fields *fields) {
    free((void *)fields->all.items);
    kp_name_index_free(&fields->index);
}

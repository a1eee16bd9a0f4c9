/* The columns of an Arrow table, and the members of its structs, by name. */
#include "duckdb/values.h"
#include "formats/arrow/table.h"
#include "source/declared.h"
#include "source/names.h"

static kp_notation notation_of(const kp_arrow_type *type) {
    return type->layout == KP_ARROW_REAL         ? KP_NOTATION_REAL
           : type->sql.id == DUCKDB_TYPE_BOOLEAN ? KP_NOTATION_BOOLEAN
           : type->sql.member_count > 0          ? KP_NOTATION_JSON
           : kp_sql_type_is_number(&type->sql)   ? KP_NOTATION_EXACT
                                                 : KP_NOTATION_TEXT;
}

/* Adds a member of `parent`, or a column for NULL. NULL when out of memory. */
static kp_arrow_field *add_field(kp_source *source, const kp_arrow_field *parent,
                                 const kp_arrow_type *holder, size_t member) {
    kp_arrow_table *table = source->state;
    kp_arena *arena = &source->arena;
    const kp_arrow_type *type = &holder->members[member];
    const kp_arrow_type *decoded = kp_arrow_type_decoded(type);
    const size_t depth = parent != NULL ? parent->depth + 1 : 1;
    kp_arrow_field *field = KP_NEW(arena, kp_arrow_field, 1);
    size_t *path = KP_NEW(arena, size_t, depth);
    const char *name = parent != NULL
                           ? kp_arena_printf(arena, "%s.%s", parent->field.name, type->sql.name)
                           : type->sql.name;
    if (field == NULL || path == NULL || name == NULL || !KP_PUSH(table->fields, field)) {
        return NULL;
    }
    if (parent != NULL) {
        memcpy(path, parent->path, parent->depth * sizeof *path);
    }
    path[depth - 1] = member;
    *field = (kp_arrow_field){{.name = name,
                               .kind = kp_arrow_type_kind(decoded),
                               .is_array = type->sql.id == DUCKDB_TYPE_LIST,
                               .notation = notation_of(decoded),
                               .stored_type = type->is_unwritable ? NULL : &type->sql},
                              type,
                              path,
                              depth};
    if (type->misfit != NULL) {
        field->field.refusal = kp_arena_printf(
            arena,
            "the field '%s' of %s can't be read exactly: %s has no defined equality; convert it to "
            "strings or numbers",
            name, source->container->name, type->misfit);
    }
    return type->misfit == NULL || field->field.refusal != NULL ? field : NULL;
}

static kp_arrow_field *member_field(kp_source *source, const kp_arrow_field *parent,
                                    const kp_arrow_type *holder, size_t member) {
    const kp_arrow_table *table = source->state;
    for (size_t index = 0; index < table->fields.count; index++) {
        if (table->fields.items[index]->type == &holder->members[member]) {
            return table->fields.items[index];
        }
    }
    return add_field(source, parent, holder, member);
}

static const char **member_names(const kp_arrow_type *holder, kp_arena *arena) {
    const char **names = KP_NEW(arena, const char *, holder->member_count);
    for (size_t index = 0; names != NULL && index < holder->member_count; index++) {
        names[index] = holder->members[index].sql.name;
    }
    return names;
}

/* Follows a dotted path from the struct `field`, or from the table for NULL. Leaves NULL in `field`
 * when the path leads nowhere. */
static kp_status descend(kp_source *source, kp_text path, kp_arrow_field **field, kp_error *error) {
    const kp_arrow_table *table = source->state;
    const kp_arrow_field *parent = *field;
    const kp_arrow_type *holder =
        parent != NULL ? kp_arrow_type_decoded(parent->type) : &table->type;
    *field = NULL;
    if (holder->layout != KP_ARROW_STRUCT) {
        return KP_OK;
    }
    const char **names = member_names(holder, &source->arena);
    KP_TRY_ALLOC(names, error);
    kp_text head = path;
    size_t member = KP_NO_NAME;
    KP_TRY(kp_names_match_head(&head, names, holder->member_count, source->container->name, &member,
                               error));
    if (member == KP_NO_NAME) {
        return KP_OK;
    }
    *field = member_field(source, parent, holder, member);
    KP_TRY_ALLOC(*field, error);
    return head.size == path.size ? KP_OK : descend(source, kp_path_rest(path, head), field, error);
}

static kp_status refuse_name(kp_source *source, const char *name, kp_error *error) {
    const kp_arrow_table *table = source->state;
    const char **names = member_names(&table->type, &source->arena);
    KP_TRY_ALLOC(names, error);
    return KP_FAIL_UNKNOWN_NAME(name, names, source->column_count, source->container->name, error);
}

kp_status kp_arrow_find(kp_source *source, const char *name, const kp_field **field,
                        kp_error *error) {
    kp_arrow_field *found = NULL;
    KP_TRY(descend(source, kp_text_of(name), &found, error));
    if (found == NULL) {
        return refuse_name(source, name, error);
    }
    *field = &found->field;
    return KP_OK;
}

static bool holds_nanosecond_timestamps(const kp_sql_type *type) {
    bool holds = type->id == DUCKDB_TYPE_TIMESTAMP_NS;
    for (size_t index = 0; !holds && index < type->member_count; index++) {
        holds = holds_nanosecond_timestamps(&type->members[index]);
    }
    return holds;
}

kp_status kp_arrow_find_typed(kp_source *source, const char *name, const kp_field **field,
                              kp_error *error) {
    const kp_arrow_table *table = source->state;
    const char *place = source->container->name;
    const char **names = member_names(&table->type, &source->arena);
    KP_TRY_ALLOC(names, error);
    size_t index = KP_NO_NAME;
    KP_TRY(kp_names_match_alone(name, names, source->column_count, place, &index, error));
    if (index == KP_NO_NAME) {
        return refuse_name(source, name, error);
    }
    kp_field *column = &table->fields.items[index]->field;
    const kp_sql_type *sql = &table->fields.items[index]->type->sql;
    *field = column;
    if (column->declared != NULL) {
        return KP_OK;
    }
    KP_TRY_ALLOC(kp_value_type_of(sql, &source->arena, &column->type), error);
    KP_TRY_ALLOC(!holds_nanosecond_timestamps(sql) ||
                     kp_notes_add(source->setup.warnings,
                                  "the field '%s' of %s is in nanoseconds, which a filter cuts to "
                                  "microseconds",
                                  column->name, place),
                 error);
    return KP_OK;
}

kp_status kp_arrow_fields_init(kp_source *source, kp_error *error) {
    const kp_arrow_table *table = source->state;
    const kp_field **columns = KP_NEW(&source->arena, const kp_field *, table->type.member_count);
    KP_TRY_ALLOC(columns, error);
    for (size_t index = 0; index < table->type.member_count; index++) {
        const kp_arrow_field *column = add_field(source, NULL, &table->type, index);
        KP_TRY_ALLOC(column, error);
        columns[index] = &column->field;
    }
    source->columns = columns;
    source->column_count = table->type.member_count;
    return kp_declare_types(source, error);
}

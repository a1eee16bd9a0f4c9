#include "sql/spark/columns.h"

#include "source/declared.h"
#include "source/names.h"
#include "sql/spark/condition.h"
#include "sql/spark/declared.h"
#include "sql/spark/gaps.h"
#include "sql/spark/nanoseconds.h"

const kp_declared_type *kp_spark_declared(const kp_source *source, const char *name) {
    const kp_container *container = source->container;
    const kp_declared_type *alike = NULL;
    for (size_t index = 0; index < container->type_count; index++) {
        const kp_declared_type *type = &container->types[index];
        if (strcmp(type->field, name) == 0) {
            return type;
        }
        alike = kp_names_alike(kp_text_of(type->field), kp_text_of(name)) ? type : alike;
    }
    return alike;
}

/* `value`, unless `text` is one of the container's `null_values`. */
static const char *unless_null_value(kp_source *source, const char *text, const char *value) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_container *container = source->container;
    kp_buffer list = {0};
    for (size_t index = 0; index < container->null_value_count; index++) {
        kp_spark_list(&list, ", ", kp_spark_string(sql, container->null_values[index]));
    }
    return container->null_value_count == 0
               ? value
               : kp_sparkf(sql, "if(%s IN (%s), NULL, %s)", text, kp_spark_take(sql, &list), value);
}

/* As the local engine shows it, but that a collection is JSON. */
static const char *as_text(kp_spark_sql *sql, const char *value, kp_type type) {
    if (kp_is_collection(type)) {
        return kp_sparkf(sql, "to_json(%s, map('ignoreNullFields', 'false'))", value);
    }
    if (kp_counts_nanoseconds(type)) {
        value = kp_spark_cast(sql, "CAST", type, KP_TYPE(STRING), value);
    }
    switch (type.kind) {
    case KP_TYPE_STRING:
    case KP_TYPE_CELL:
        return value;
    case KP_TYPE_TIMESTAMP:
        return kp_sparkf(sql, "concat(CAST(%s AS STRING), '+00')", value);
    case KP_TYPE_BINARY:
        return kp_sparkf(sql,
                         "array_join(transform(regexp_extract_all(hex(%s), '..', 0), b -> if(b "
                         "BETWEEN '20' AND '7E' AND b NOT IN ('22', '27', '5C'), string(unhex(b)), "
                         "concat(r'\\x', b))), '')",
                         value);
    default:
        return kp_sparkf(sql, "CAST(%s AS STRING)", value);
    }
}

const char *kp_spark_text_of(kp_source *source, const kp_remote_column *column) {
    return kp_spark_column_of(source, column)->inferred != NULL
               ? kp_sparkf(kp_spark_sql_of(source), "CAST(%s AS STRING)", column->sql)
               : column->cell_sql;
}

static void describe_variant(kp_source *source, kp_spark_column own, kp_remote_column *column) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const char *text = kp_sparkf(
        sql, "if(schema_of_variant(%s) = 'STRING', CAST(%s AS STRING), NULL)", own.sql, own.sql);
    column->sql = unless_null_value(
        source, text, kp_sparkf(sql, "if(is_variant_null(%s), NULL, %s)", own.sql, own.sql));
    column->cell_sql = kp_sparkf(sql, "to_json(%s)", column->sql);
    column->value_sql = unless_null_value(source, text, own.inferred);
    column->field.notation = KP_NOTATION_JSON;
    column->field.kind = KP_KIND_TEXT;
    column->field.stored_type = NULL;
}

static void describe_value(kp_source *source, kp_spark_column own, kp_remote_column *column) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const bool is_recast = kp_type_any(own.type, kp_is_collated) &&
                           !kp_type_holds(own.type, KP_TYPE_OPAQUE) &&
                           !kp_type_holds(own.type, KP_TYPE_NULL);
    const char *value =
        is_recast ? kp_sparkf(sql, "CAST(%s AS %s)", own.sql, kp_spark_type(sql, own.type))
                  : own.sql;
    column->sql = kp_is_string(own.type) ? unless_null_value(source, value, value) : value;
    column->cell_sql = as_text(sql, column->sql, own.type);
    column->value_sql = column->sql;
}

static kp_status add(kp_source *source, kp_spark_column own, bool is_shown,
                     kp_remote_column **column, kp_error *error) {
    if (own.type.kind == KP_TYPE_CELL) {
        KP_TRY_ALLOC(kp_cell_type_of(own.name, &source->arena, &own.type), error);
    }
    own.type.name = NULL;
    *column = kp_remote_add_column(source, own.name, own.type, is_shown);
    KP_TRY_ALLOC(*column != NULL && KP_PUSH(kp_spark_of(source)->columns, own), error);
    return KP_OK;
}

kp_status kp_spark_add_column(kp_source *source, kp_spark_column own, bool is_shown,
                              const kp_field **field, kp_error *error) {
    kp_remote_column *column = NULL;
    KP_TRY(add(source, own, is_shown, &column, error));
    (own.inferred != NULL ? describe_variant : describe_value)(source, own, column);
    const kp_declared_type *declared = kp_spark_declared(source, own.name);
    if (declared != NULL) {
        kp_declare_field(&column->field, declared);
        column->field.is_array = false;
        column->value_sql = kp_spark_read_declared(kp_spark_sql_of(source), declared,
                                                   kp_spark_text_of(source, column));
    }
    if (field != NULL) {
        *field = &column->field;
    }
    return KP_OK;
}

kp_status kp_spark_add_locator(kp_source *source, kp_spark_column own, const kp_field **field,
                               kp_error *error) {
    kp_remote_column *column = NULL;
    KP_TRY(add(source, own, false, &column, error));
    column->sql = own.sql;
    column->cell_sql = as_text(kp_spark_sql_of(source), own.sql, own.type);
    *field = &column->field;
    return KP_OK;
}

kp_obstacle kp_spark_compute(const kp_expr_input *input, const kp_expr *tree, const char *name,
                             const kp_remote_column **column) {
    kp_source *source = input->source;
    kp_spark_sql *sql = kp_spark_sql_of(source);
    kp_buffer value = {0};
    const kp_obstacle obstacle = kp_spark_add_condition(input, tree, &value);
    const kp_spark_column own = {name, kp_spark_take(sql, &value), .type = tree->type};
    kp_remote_column *made = NULL;
    kp_error ignored;
    if (obstacle == NULL && !sql->failed && add(source, own, false, &made, &ignored) == KP_OK) {
        made->sql = made->value_sql = own.sql;
        made->cell_sql = as_text(sql, own.sql, own.type);
        made->is_computed = true;
        *column = made;
    }
    return obstacle;
}

/* Steps down by the start of the path, and leaves the rest of it. */
static kp_status step_down(kp_source *source, kp_spark_column *own, kp_text *path,
                           kp_error *error) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const size_t count = own->type.kind == KP_TYPE_STRUCT ? own->type.member_count : 0;
    const char **names = KP_NEW(&source->arena, const char *, count);
    KP_TRY_ALLOC(names, error);
    for (size_t index = 0; index < count; index++) {
        names[index] = own->type.members[index].name;
    }
    const char *place = kp_sparkf(sql, "the column '%s' of %s", own->name, source->remote->label);
    kp_text head = *path;
    size_t index = KP_NO_NAME;
    const kp_names members = {names, count, place, NULL};
    KP_TRY(kp_names_match_head(members, &head, &index, error));
    if (index == KP_NO_NAME) {
        const char *wanted = kp_sparkf(sql, "%.*s", (int)path->size, path->data);
        return count > 0 ? KP_FAIL_UNKNOWN_NAME(members, wanted, error)
                         : KP_FAIL(error, KP_ERROR_USAGE,
                                   "%s is no struct, so it has no member '%s'; name it alone",
                                   place, wanted);
    }
    const char *name = kp_spark_name(sql, names[index]);
    for (size_t other = 0; own->inferred != NULL && other < count; other++) {
        if (other != index && kp_names_alike(kp_text_of(names[other]), kp_text_of(names[index]))) {
            own->fault = kp_sparkf(sql, "%s spells one member both '%s' and '%s'; write it one way",
                                   place, names[index], names[other]);
        }
    }
    own->sql = own->inferred != NULL ? kp_sparkf(sql, "try_cast(%s AS MAP<STRING, VARIANT>)[%s]",
                                                 own->sql, kp_spark_string(sql, names[index]))
                                     : kp_sparkf(sql, "(%s).%s", own->sql, name);
    own->inferred = own->inferred != NULL ? kp_sparkf(sql, "%s.%s", own->inferred, name) : NULL;
    own->name = kp_sparkf(sql, "%s.%s", own->name, names[index]);
    own->type = own->type.members[index];
    *path = head.size < path->size ? kp_path_rest(*path, head) : (kp_text){0};
    return KP_OK;
}

kp_status kp_spark_find_member(kp_source *source, const kp_remote_column *column, kp_text path,
                               const kp_field **field, kp_error *error) {
    const kp_spark_table *table = kp_spark_of(source);
    kp_spark_column own = *kp_spark_column_of(source, column);
    own.is_verified = own.are_gaps_sought = false;
    while (path.data != NULL) {
        KP_TRY(step_down(source, &own, &path, error));
    }
    for (size_t index = 0; index < table->columns.count; index++) {
        if (strcmp(table->columns.items[index].sql, own.sql) == 0 &&
            !source->remote->columns.items[index]->is_computed) {
            *field = &source->remote->columns.items[index]->field;
            return KP_OK;
        }
    }
    return kp_spark_add_column(source, own, false, field, error);
}

kp_status kp_spark_verify_column(kp_source *source, const kp_remote_column *column,
                                 kp_error *error) {
    kp_spark_column *own = kp_spark_column_of(source, column);
    const kp_declared_type *declared = column->field.declared;
    if (own->fault != NULL) {
        return KP_FAIL(error, KP_ERROR_DATA, "%s", own->fault);
    }
    KP_TRY(own->are_gaps_sought ? KP_OK : kp_spark_doubt_gaps(source, own, error));
    own->are_gaps_sought = true;
    if (own->is_verified || declared == NULL || declared->type.kind == KP_TYPE_STRING) {
        return KP_OK;
    }
    const kp_remote *remote = source->remote;
    const char *text = kp_spark_text_of(source, column);
    const bool has_files = remote->file != NULL;
    const char *query =
        kp_sparkf(kp_spark_sql_of(source),
                  "SELECT %s, %s, %s FROM %s AS t WHERE %s IS NOT NULL AND %s IS NULL%s%s LIMIT 1",
                  text, has_files ? kp_remote_column_of(remote->file)->sql : "NULL",
                  has_files ? kp_remote_column_of(remote->row)->sql : "NULL", remote->from, text,
                  column->value_sql, has_files ? " ORDER BY " : "", has_files ? remote->order : "");
    kp_text misfit[3];
    KP_TRY(kp_spark_query_row(source, query, misfit, KP_COUNT(misfit), error));
    own->is_verified = misfit[0].data == NULL;
    if (own->is_verified) {
        return KP_OK;
    }
    const kp_status status = kp_declared_misfit(declared, misfit[0], error);
    kp_error_prefix(error, "%s%s%s: ", has_files ? misfit[1].data : remote->label,
                    misfit[2].data != NULL ? ", row " : "",
                    misfit[2].data != NULL ? misfit[2].data : "");
    return status;
}

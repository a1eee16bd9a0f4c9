#include "sql/postgres/keys.h"

#include "sql/postgres/snapshot.h"

/* Unicode's White_Space, which `trim` takes off. */
#define WHITE_SPACE                                                                              \
    "E' \\t\\n\\x0b\\f\\r\\u0085\\u00a0\\u1680\\u2000\\u2001\\u2002\\u2003\\u2004\\u2005\\u2006" \
    "\\u2007\\u2008\\u2009\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000'"

enum { FIRST_VERSION_WITH_ENDLESS_NUMERICS = 14 };

static bool is_exact(kp_type type) {
    return kp_is_number(type) && !kp_is_floating(type);
}

static bool is_uuid(const kp_remote_column *column) {
    return column->is_uuid && column->index_sql != NULL;
}

const char *kp_postgres_key_type(const kp_remote_part *part) {
    const kp_type type =
        part->conversion != NULL ? *part->conversion->to : part->column->field.type;
    return kp_is_integral(type)           ? "int8"
           : kp_is_floating(type)         ? "float8"
           : kp_is_timestamp(type)        ? "timestamptz"
           : type.kind == KP_TYPE_DECIMAL ? "numeric"
           : type.kind == KP_TYPE_DATE    ? "date"
           : type.kind == KP_TYPE_BOOLEAN ? "bool"
           : type.kind == KP_TYPE_OPAQUE  ? "bytea"
                                          : "text";
}

/* A numeric of any scale is read by its text here, and is the same number. */
static bool is_only_widened(const kp_remote_part *part) {
    const kp_type from = part->column->field.type;
    const kp_type to = *part->conversion->to;
    if (part->parsed != NULL) {
        return (is_exact(from) && to.kind == KP_TYPE_DECIMAL) ||
               (is_uuid(part->column) && to.kind == KP_TYPE_UUID);
    }
    return from.kind == to.kind || (is_exact(from) && kp_is_number(to)) ||
           (kp_is_floating(from) && kp_is_floating(to)) ||
           (kp_is_datetime(from) && kp_is_datetime(to));
}

kp_obstacle kp_postgres_add_key(kp_source *source, const kp_remote_part *part, kp_buffer *sql) {
    (void)source;
    const kp_remote_column *column = part->column;
    if (column->key_sql == NULL) {
        return column->field.declared != NULL ? "a declared type"
                                              : "a key of arrays, JSON or records";
    }
    if (part->conversion != NULL && !is_only_widened(part)) {
        return "reading its values as another table's type";
    }
    if (part->normalize != 0 && column->field.type.kind == KP_TYPE_STRING) {
        if (part->normalize != KP_NORMALIZE_TRIM || column->value_sql == NULL) {
            return "normalising text";
        }
        kp_buffer_printf(sql, "btrim(%s, " WHITE_SPACE ")", column->sql);
    } else if (part->is_met) {
        kp_buffer_printf(sql, "(%s)::%s", column->sql, kp_postgres_key_type(part));
    } else {
        kp_buffer_add(sql, column->key_sql);
    }
    return NULL;
}

/* NULL for text, which may spell either kind of bound. */
static const char *bound_type(const kp_field *field) {
    return field->declared != NULL       ? NULL
           : kp_is_datetime(field->type) ? "timestamptz"
           : kp_is_floating(field->type) ? "float8"
           : is_exact(field->type)       ? "numeric"
                                         : NULL;
}

kp_obstacle kp_postgres_add_bound(kp_source *source, const kp_remote_part *part, int sign,
                                  kp_buffer *sql) {
    const kp_field *field = &part->column->field;
    const char *type = bound_type(field);
    if (type == NULL || !kp_string_equal(type, bound_type(&part->first->column->field))) {
        return "a period of text, or of several kinds of value";
    }
    if (is_exact(field->type) &&
        ((const kp_postgres *)source->state)->version < FIRST_VERSION_WITH_ENDLESS_NUMERICS) {
        return "a period of numbers, before version 14,";
    }
    if (kp_is_number(field->type) && !kp_is_integral(field->type) &&
        kp_postgres_may_have(source,
                             kp_arena_printf(&source->arena, "%s = 'NaN'", part->column->sql))) {
        return "a period with NaN";
    }
    kp_buffer_printf(sql, "coalesce((%s)::%s, '%sInfinity')", part->column->sql, type,
                     sign < 0 ? "-" : "");
    return NULL;
}

/* An index of text is in the column's own collation, by which the same bytes are equal too. */
void kp_postgres_add_lookup(const kp_remote_part *part, const char *key, const char *value,
                            kp_buffer *sql) {
    const kp_remote_column *column = part->column;
    const char *type = kp_postgres_key_type(part);
    const bool is_text = strcmp(type, "text") == 0;
    if (column->index_sql == NULL || (is_text && part->normalize != 0) ||
        strcmp(type, "float8") == 0) {
        kp_buffer_printf(sql, "%s = %s", key, value);
    } else if (is_uuid(column)) {
        kp_buffer_printf(sql,
                         "%s = CASE WHEN %s ~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' THEN "
                         "%s::uuid END",
                         column->index_sql, value, value);
    } else if (is_text) {
        kp_buffer_printf(sql, "%s = %s COLLATE \"default\" AND %s = %s", column->index_sql, value,
                         key, value);
    } else {
        kp_buffer_printf(sql, "%s = %s", column->index_sql, value);
    }
}

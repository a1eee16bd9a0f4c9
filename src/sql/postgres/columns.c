#include "sql/postgres/columns.h"

#include "sql/postgres/connection.h"

/* Of each number in the text of $. */
#define WITHOUT_LAST_ZEROS \
    "regexp_replace($::text, '[.]0+(?![0-9])|([.][0-9]*[1-9])0+(?![0-9])', E'\\\\1', 'g')"

/* Domains give way to their base types. */
#define COLUMNS_SQL                                                                          \
    "WITH RECURSIVE typed (place, name, type, modifier, may_read) AS ("                      \
    "  SELECT attnum, attname, atttypid, atttypmod, has_column_privilege(attrelid, attnum, " \
    "  'SELECT') FROM pg_attribute WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped"  \
    "  UNION ALL SELECT place, name, typbasetype, typtypmod, may_read"                       \
    "  FROM typed JOIN pg_type ON oid = type WHERE typtype = 'd') "                          \
    "SELECT name, 't.' || quote_ident(name), CASE WHEN typnamespace = "                      \
    "'pg_catalog'::regnamespace THEN typname ELSE '' END, typcategory, modifier, may_read "  \
    "FROM typed JOIN pg_type ON oid = type WHERE typtype <> 'd' ORDER BY place"

enum { NAME, SQL, TYPE_NAME, CATEGORY, MODIFIER, MAY_READ };

static kp_type_kind kind_named(const char *name) {
    static const struct {
        const char *name;
        kp_type_kind kind;
    } kinds[] = {{"bool", KP_TYPE_BOOLEAN},
                 {"int2", KP_TYPE_SMALLINT},
                 {"int4", KP_TYPE_INT},
                 {"int8", KP_TYPE_BIGINT},
                 {"float4", KP_TYPE_FLOAT},
                 {"float8", KP_TYPE_DOUBLE},
                 {"numeric", KP_TYPE_DECIMAL},
                 {"date", KP_TYPE_DATE},
                 {"timestamptz", KP_TYPE_TIMESTAMP},
                 {"timestamp", KP_TYPE_TIMESTAMP_NTZ},
                 {"bytea", KP_TYPE_OPAQUE}};
    for (size_t index = 0; index < KP_COUNT(kinds); index++) {
        if (strcmp(kinds[index].name, name) == 0) {
            return kinds[index].kind;
        }
    }
    return KP_TYPE_STRING;
}

/* False for a numeric of any scale, or one beyond Spark's, which Spark reads as decimal(38,18). */
static bool read_decimal_type(const char *modifier, kp_type *type) {
    const long packed = strtol(modifier, NULL, 10) - 4;
    *type = kp_decimal_type((int)(packed >> 16), (int)(packed & 0xffff));
    if (packed < 0 || type->precision > KP_MOST_PRECISION || type->scale > type->precision) {
        *type = kp_decimal_type(KP_MOST_PRECISION, KP_NARROW_PRECISION);
        return false;
    }
    return true;
}

/* SQL for the value $, such that equal ones have one text, which is the one that people know. */
static const char *spelling_of(const char *type) {
    static const char *const forms[][2] = {
        {"interval", "justify_interval($)"},
        {"inet", "abbrev($)"}, /* a cast would add /32 to a host */
        {"numrange", WITHOUT_LAST_ZEROS},
        {"nummultirange", WITHOUT_LAST_ZEROS}};
    for (size_t index = 0; index < KP_COUNT(forms); index++) {
        if (strcmp(forms[index][0], type) == 0) {
            return forms[index][1];
        }
    }
    return "$";
}

static void add_spelling(const char *type, const char *value, kp_buffer *sql) {
    const char *form = spelling_of(type);
    const char *slot = strchr(form, '$');
    kp_buffer_printf(sql, "%.*s%s%s", (int)(slot - form), form, value, slot + 1);
}

/* The elements of an array are spelt like plain values, unless unnest() would flatten it. */
static const char *json_of(const char *value, const char *element_type, kp_arena *arena) {
    if (strcmp(spelling_of(element_type), "$") == 0) {
        return kp_arena_printf(arena, "nullif(to_jsonb(%s), 'null')", value);
    }
    kp_buffer sql = {0};
    kp_buffer_printf(&sql, "CASE WHEN array_ndims(%s) = 1 THEN (SELECT jsonb_agg(", value);
    add_spelling(element_type, "e", &sql);
    kp_buffer_printf(&sql,
                     " ORDER BY n) FROM unnest(%s) WITH ORDINALITY AS elements (e, n)) "
                     "ELSE to_jsonb(%s) END",
                     value, value);
    return kp_arena_take(arena, &sql);
}

static bool add_json_column(kp_source *source, const char *name, const kp_text *cells) {
    kp_type type = KP_TYPE(STRING);
    const char *element_type = "";
    if (cells[CATEGORY].data[0] == 'A') {
        element_type = cells[TYPE_NAME].data + (cells[TYPE_NAME].size > 0); /* after the _ */
        kp_type *element = KP_NEW(&source->arena, kp_type, 1);
        if (element == NULL) {
            return false;
        }
        element->kind = kind_named(element_type);
        if (element->kind == KP_TYPE_DECIMAL) {
            read_decimal_type(cells[MODIFIER].data, element);
        } else if (element->kind > KP_TYPE_DECIMAL) {
            element->kind = KP_TYPE_STRING;
        }
        type = (kp_type){KP_TYPE_ARRAY, .members = element, .member_count = 1};
    }
    kp_remote_column *column = kp_remote_add_column(source, name, type, true);
    if (column == NULL) {
        return false;
    }
    column->field.notation = KP_NOTATION_JSON;
    column->sql = json_of(cells[SQL].data, element_type, &source->arena);
    column->cell_sql = column->sql;
    return column->sql != NULL;
}

/* The "C" collation compares bytes. The column's own may ignore case, or have changed its rules. */
static bool add_text_column(kp_source *source, const char *name, const kp_text *cells) {
    const kp_container *container = source->container;
    kp_buffer sql = {0};
    for (size_t index = 0; index < container->null_value_count; index++) {
        kp_buffer_add(&sql, "nullif(");
    }
    kp_buffer_add(&sql, "((");
    add_spelling(cells[TYPE_NAME].data, cells[SQL].data, &sql);
    kp_buffer_add(&sql, ")::text COLLATE \"C\")");
    for (size_t index = 0; index < container->null_value_count; index++) {
        kp_buffer_add(&sql, ", ");
        kp_postgres_add_literal(source, kp_text_of(container->null_values[index]), &sql);
        kp_buffer_add(&sql, ")");
    }
    const char *text = kp_arena_take(&source->arena, &sql);
    kp_remote_column *column = kp_remote_add_column(source, name, KP_TYPE(STRING), true);
    if (text == NULL || column == NULL) {
        return false;
    }
    column->sql = column->cell_sql = column->key_sql = text;
    column->value_sql = ((const kp_postgres *)source->state)->is_utf8 ? text : NULL;
    const char *type = cells[TYPE_NAME].data;
    const char *bare = kp_arena_text(&source->arena, cells[SQL]);
    column->is_uuid = strcmp(type, "uuid") == 0;
    if (column->is_uuid && container->null_value_count == 0) {
        column->key_sql = column->index_sql = bare; /* the same, but faster */
    } else if (strcmp(type, "text") == 0 || strcmp(type, "varchar") == 0) {
        column->index_sql = bare;
    }
    return bare != NULL;
}

static bool add_plain_column(kp_source *source, const char *name, kp_type type,
                             const kp_text *cells) {
    const bool has_any_scale =
        type.kind == KP_TYPE_DECIMAL && !read_decimal_type(cells[MODIFIER].data, &type);
    kp_remote_column *column = kp_remote_add_column(source, name, type, true);
    if (column == NULL) {
        return false;
    }
    column->sql = column->key_sql = column->value_sql = kp_arena_text(&source->arena, cells[SQL]);
    column->index_sql = column->sql;
    column->cell_sql = kp_arena_printf(&source->arena, "%s(%s)::text",
                                       has_any_scale ? "trim_scale" : "", cells[SQL].data);
    column->field.stored_type = has_any_scale ? NULL : column->field.stored_type;
    column->field.kind = type.kind == KP_TYPE_OPAQUE ? KP_KIND_BYTES : column->field.kind;
    return column->sql != NULL && column->cell_sql != NULL;
}

static kp_status add_column(void *context, const kp_text *cells, kp_error *error) {
    kp_source *source = context;
    const char *name = kp_arena_text(&source->arena, cells[NAME]);
    if (cells[MAY_READ].data[0] != 't') {
        KP_TRY_ALLOC(name != NULL && KP_PUSH(source->remote->withheld, name), error);
        return KP_OK;
    }
    const kp_type type = {.kind = kind_named(cells[TYPE_NAME].data)};
    const bool is_nested = strchr("AC", cells[CATEGORY].data[0]) != NULL ||
                           strcmp(cells[TYPE_NAME].data, "json") == 0 ||
                           strcmp(cells[TYPE_NAME].data, "jsonb") == 0;
    KP_TRY_ALLOC(is_nested                     ? add_json_column(source, name, cells)
                 : type.kind == KP_TYPE_STRING ? add_text_column(source, name, cells)
                                               : add_plain_column(source, name, type, cells),
                 error);
    return KP_OK;
}

kp_status kp_postgres_add_columns(kp_source *source, const char *oid, kp_error *error) {
    KP_TRY(kp_postgres_query(source, kp_arena_printf(&source->arena, COLUMNS_SQL, oid), add_column,
                             source, error));
    return source->remote->columns.count > 0
               ? KP_OK
               : KP_FAIL(error, KP_ERROR_USAGE,
                         "%s has no column that this role may read; grant it SELECT",
                         source->remote->label);
}

bool kp_postgres_add_locator(kp_source *source, const char *name, const char *sql) {
    kp_remote_column *column = kp_remote_add_column(source, name, KP_TYPE(STRING), false);
    if (column == NULL) {
        return false;
    }
    column->sql = column->cell_sql = sql;
    return KP_PUSH(source->remote->locators, &column->field);
}

kp_status kp_postgres_find_arrays(kp_source *source, const kp_field *field, bool *has_arrays,
                                  kp_error *error) {
    kp_text found = {0};
    if (field->notation == KP_NOTATION_JSON) {
        KP_TRY(kp_remote_ask(source,
                             kp_arena_printf(&source->arena,
                                             "SELECT 1 FROM %s AS t WHERE jsonb_typeof(%s) = "
                                             "'array' LIMIT 1",
                                             source->remote->from, kp_remote_column_of(field)->sql),
                             &found, error));
    }
    *has_arrays = found.data != NULL;
    return KP_OK;
}

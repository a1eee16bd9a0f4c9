#include "sql/spark/keys.h"

#include "sql/spark/columns.h"
#include "sql/spark/conversion.h"
#include "sql/spark/nanoseconds.h"

/* Unicode's White_Space property. */
#define SPACE "[\\t-\\r \\x85\\u2028\\u2029\\p{Zs}]"

typedef struct keying {
    kp_spark_sql *sql;
    const char *field;
    unsigned normalize;
    bool is_json; /* the values are variants */
} keying;

/* With the ICU that is part of Spark. */
static const char *mapped_by_icu(const keying *job, const char *text) {
    if ((job->normalize & KP_NORMALIZE_CASEFOLD) != 0) {
        text = kp_sparkf(job->sql, "reflect('com.ibm.icu.lang.UCharacter', 'foldCase', %s, TRUE)",
                         text);
    }
    return (job->normalize & KP_NORMALIZE_NFC) != 0
               ? kp_sparkf(job->sql, "reflect('com.ibm.icu.text.Normalizer', 'compose', %s, FALSE)",
                           text)
               : text;
}

static bool needs_icu(unsigned normalize) {
    return (normalize & (KP_NORMALIZE_CASEFOLD | KP_NORMALIZE_NFC)) != 0;
}

/* Unicode never changes these mappings for a character that it has assigned. Of one that is too new
 * for Java, ICU may know more than the local engine does. */
static const char *normalized(const keying *job, const char *value) {
    kp_spark_sql *sql = job->sql;
    if ((job->normalize & KP_NORMALIZE_TRIM) != 0) {
        value = kp_sparkf(
            sql, "regexp_replace(%s, r'\\A" SPACE "++|(?<!" SPACE ")" SPACE "++\\z', '')", value);
    }
    if (!needs_icu(job->normalize)) {
        return value;
    }
    const char *text = kp_spark_variable_for(sql, value);
    const char *newest = kp_sparkf(sql, "regexp_replace(%s, r'\\P{Cn}', '')", text);
    const char *refusal = kp_spark_raise(
        sql, kp_sparkf(sql, "the field '%s' has ", job->field), text,
        ", with characters too new to be normalised alike on every engine; use the local engine");
    const bool folds = (job->normalize & KP_NORMALIZE_CASEFOLD) != 0;
    return kp_spark_let(
        sql, text, value,
        kp_sparkf(sql, "CASE WHEN %s IS NULL OR %s THEN %s(%s) WHEN %s <> %s THEN %s ELSE %s END",
                  text, kp_spark_fits(sql, text, "\\p{ASCII}*+"), folds ? "lower" : "", text,
                  mapped_by_icu(job, newest), newest, refusal, mapped_by_icu(job, text)));
}

/* As the local engine writes a double below 2^53, so that it equals the same text in a string. */
static const char *real_text(kp_spark_sql *sql, const char *real) {
    return kp_sparkf(
        sql,
        "CASE WHEN %s = rint(%s) THEN string(CAST(%s AS BIGINT)) WHEN abs(%s) >= 1E-6D THEN "
        "rtrim('0', string(CAST(%s AS DECIMAL(38, 22)))) ELSE replace(lower(string(%s)), '.0e', "
        "'e') END",
        real, real, real, real, real, real);
}

/* JSON has no column types: 1, 1.0 and "1" are one key, and integers keep every digit. A variant
 * makes a double of one that has an exponent or over 38 digits, and from 2^53 on that loses some.
 */
static const char *scalar_text(const keying *job, const char *value) {
    kp_spark_sql *sql = job->sql;
    const char *text = kp_sparkf(sql, "CAST(%s AS STRING)", value);
    const char *real = kp_sparkf(sql, "CAST(%s AS DOUBLE)", value);
    const char *kind = kp_sparkf(sql, "schema_of_variant(%s)", value);
    const char *start = kp_sparkf(sql, "the field '%s' has ", job->field);
    const char *is_exact =
        kp_sparkf(sql, "%s IS NULL OR %s RLIKE r'\\A(STRING|BIGINT|BOOLEAN|VOID|DECIMAL.*,0.)\\z'",
                  value, kind);
    const char *nested = kp_spark_raise(
        sql, start, text, " among plain values, which Spark can't compare; use the local engine");
    const char *rounded =
        kp_spark_raise(sql, start, text, ", which Spark may have rounded; use the local engine");
    return kp_sparkf(sql,
                     "CASE WHEN %s THEN %s WHEN NOT %s RLIKE '^(DOUBLE|DECIMAL)' THEN %s WHEN "
                     "abs(%s) >= 9007199254740992D THEN %s ELSE %s END",
                     is_exact, text, kind, nested, real, rounded, real_text(sql, real));
}

static const char *key_of(const keying *job, const char *value, kp_type type);

static const char *struct_key(const keying *job, const char *value, kp_type type) {
    kp_spark_sql *sql = job->sql;
    const char *whole =
        job->is_json ? kp_sparkf(sql, "CAST(%s AS MAP<STRING, VARIANT>)", value) : value;
    const char *own = kp_spark_variable_for(sql, whole);
    kp_buffer list = {0};
    for (size_t index = 0; index < type.member_count; index++) {
        const kp_type member = type.members[index];
        const char *part = job->is_json
                               ? kp_sparkf(sql, "%s[%s]", own, kp_spark_string(sql, member.name))
                               : kp_sparkf(sql, "%s.%s", own, kp_spark_name(sql, member.name));
        kp_spark_list(&list, ", ", kp_sparkf(sql, "'m%zu', %s", index, key_of(job, part, member)));
    }
    return kp_spark_let(
        sql, own, whole,
        kp_sparkf(sql, "if(%s IS NULL, NULL, named_struct(%s))", own, kp_spark_take(sql, &list)));
}

static const char *key_of(const keying *job, const char *value, kp_type type) {
    kp_spark_sql *sql = job->sql;
    if (type.kind == KP_TYPE_STRUCT) {
        return struct_key(job, value, type);
    }
    const char *item = kp_spark_variable(sql);
    if (type.kind == KP_TYPE_ARRAY) {
        return kp_sparkf(sql, "transform(%s, %s -> %s)",
                         job->is_json ? kp_sparkf(sql, "CAST(%s AS ARRAY<VARIANT>)", value) : value,
                         item, key_of(job, item, type.members[0]));
    }
    if (type.kind == KP_TYPE_MAP) {
        return kp_sparkf(
            sql, "sort_array(transform(map_entries(%s), %s -> named_struct('k', %s, 'v', %s)))",
            value, item, key_of(job, kp_sparkf(sql, "%s.key", item), type.members[0]),
            key_of(job, kp_sparkf(sql, "%s.value", item), type.members[1]));
    }
    if (job->is_json) {
        return normalized(job, kp_spark_let(sql, item, value, scalar_text(job, item)));
    }
    if (kp_is_floating(type)) {
        return kp_sparkf(sql, "(%s + 0F)", value); /* array_distinct tells -0.0 from 0.0 */
    }
    return kp_is_string(type)          ? normalized(job, value)
           : type.kind == KP_TYPE_NULL ? "CAST(NULL AS INT)"
                                       : value;
}

static bool is_json(const kp_source *source, const kp_remote_column *column) {
    return kp_spark_column_of(source, column)->inferred != NULL && column->field.declared == NULL;
}

const char *kp_spark_key_text(kp_source *source, const kp_remote_column *column) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_type type = column->field.type;
    if (is_json(source, column)) {
        return key_of(&(keying){sql, column->field.name, 0, true}, column->sql, KP_TYPE(STRING));
    }
    return kp_is_string(type)
               ? column->value_sql
               : kp_spark_cast(sql, "CAST", type, KP_TYPE(STRING), column->value_sql);
}

static bool is_as_inferred(const kp_remote_part *part) {
    return part->conversion == NULL && !part->column->is_computed &&
           part->column->field.notation == KP_NOTATION_JSON;
}

/* The keys of JSON's arrays and objects have the form that Spark inferred for their own table. */
static bool differs_in_form(kp_source *source, const kp_remote_part *part) {
    const kp_field *fields[] = {&part->column->field, &part->first->column->field};
    return (is_as_inferred(part) || is_as_inferred(part->first)) &&
           (kp_is_collection(fields[0]->type) || kp_is_collection(fields[1]->type)) &&
           strcmp(kp_spark_type(kp_spark_sql_of(source), fields[0]->type),
                  kp_spark_type(kp_spark_sql_of(source), fields[1]->type)) != 0;
}

kp_obstacle kp_spark_add_key(kp_source *source, const kp_remote_part *part, kp_buffer *out) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_remote_column *column = part->column;
    const kp_field *field = &column->field;
    const bool is_converted = part->conversion != NULL;
    const keying job = {sql, field->name, part->normalize,
                        !is_converted && is_json(source, column)};
    if (kp_type_holds(field->type, KP_TYPE_OPAQUE)) {
        return kp_sparkf(sql, "comparing values of the type of '%s'", field->name);
    }
    const char *value = is_converted              ? kp_spark_converted(source, part)
                        : field->declared != NULL ? column->value_sql
                                                  : column->sql;
    if (value == NULL || differs_in_form(source, part)) {
        return kp_sparkf(sql, "comparing '%s' with values of another type", field->name);
    }
    kp_buffer_add(out, key_of(&job, value, is_converted ? *part->conversion->to : field->type));
    out->failed |= sql->failed;
    return NULL;
}

/* Spark moves expressions across filters and joins, but not across a generator. There it also
 * allows `reflect`, which it takes for random. */
const char *kp_spark_guard(kp_source *source, const char *filter, const char **parts,
                           size_t count) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    kp_buffer members = {0};
    for (size_t index = 0; index < count; index++) {
        kp_spark_list(&members, ", ", kp_sparkf(sql, "'part%zu', %s", index, parts[index]));
        parts[index] = kp_sparkf(sql, "t.part%zu", index);
    }
    const char *from =
        kp_sparkf(sql, "(SELECT *, inline(array(named_struct(%s))) FROM %s AS t WHERE %s)",
                  kp_spark_take(sql, &members), source->remote->from, filter);
    return sql->failed ? NULL : from;
}

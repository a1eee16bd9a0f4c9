#include "sql/spark/conversion.h"

#include "sql/spark/columns.h"
#include "sql/spark/declared.h"
#include "sql/spark/keys.h"
#include "sql/spark/nanoseconds.h"
#include "value/parse.h"

#include <float.h>

const char *kp_spark_misfit(kp_source *source, const kp_remote_part *part, const kp_type *type,
                            const char *text) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_remote *remote = source->remote;
    kp_buffer rest = {0};
    kp_add_misfit(part->name, type, part->reason, &rest);
    const char *place = remote->file != NULL
                            ? kp_sparkf(sql, "concat_ws(', row ', %s, %s)",
                                        kp_remote_column_of(remote->file)->cell_sql,
                                        kp_remote_column_of(remote->row)->cell_sql)
                            : kp_spark_string(sql, remote->label);
    return kp_sparkf(sql,
                     "raise_error(concat(%s, ': the value ', chr(39), left(%s, 80), chr(39), %s))",
                     place, text, kp_spark_string(sql, kp_spark_take(sql, &rest)));
}

static bool is_spelt_alike(kp_type type) {
    return kp_is_string(type) || kp_is_integral(type) || type.kind == KP_TYPE_BOOLEAN;
}

static const char *convert(kp_spark_sql *sql, const kp_conversion *plan, const char *value);

/* A cast would take members by their places, and not by their names. */
static const char *convert_struct(kp_spark_sql *sql, const kp_conversion *plan, const char *value) {
    kp_buffer list = {0};
    bool is_exact = true;
    for (size_t index = 0; is_exact && index < plan->to->member_count; index++) {
        const kp_conversion *member = &plan->members[index];
        const char *own =
            convert(sql, member,
                    member->from != NULL
                        ? kp_sparkf(sql, "(%s).%s", value, kp_spark_name(sql, member->from->name))
                        : NULL);
        is_exact = own != NULL;
        kp_spark_list(&list, ", ", kp_spark_string(sql, member->to->name));
        kp_spark_list(&list, ", ", is_exact ? own : "");
    }
    const char *members = kp_spark_take(sql, &list);
    return is_exact ? kp_sparkf(sql, "if(%s IS NULL, NULL, named_struct(%s))", value, members)
                    : NULL;
}

static const char *convert_items(kp_spark_sql *sql, const kp_conversion *plan, const char *value) {
    static const char *const of_a_map[] = {"transform_keys", "transform_values"};
    for (size_t index = 0; value != NULL && index < plan->to->member_count; index++) {
        const char *items[] = {kp_spark_variable(sql), kp_spark_variable(sql)};
        const char *item = convert(sql, &plan->members[index], items[index]);
        value = item != NULL ? kp_sparkf(sql, "%s(%s, (%s, %s) -> %s)",
                                         plan->to->kind == KP_TYPE_MAP && index < KP_COUNT(of_a_map)
                                             ? of_a_map[index]
                                             : "transform",
                                         value, items[0], items[1], item)
                             : NULL;
    }
    return value;
}

/* As in value/convert.c, a large float may be another integer that was rounded. */
static const char *make_whole(kp_spark_sql *sql, const kp_conversion *plan, const char *value) {
    const char *refusal = kp_spark_raise(
        sql, "the value ", kp_sparkf(sql, "string(%s)", value),
        " is no exact integer, as the key that it meets is; correct it, or cast it in the key");
    return kp_sparkf(sql, "if(%s <> rint(%s) OR abs(%s) >= pow(2, %d), %s, CAST(%s AS %s))", value,
                     value, value, plan->from->kind == KP_TYPE_DOUBLE ? DBL_MANT_DIG : FLT_MANT_DIG,
                     refusal, value, kp_spark_type(sql, *plan->to));
}

static const char *convert(kp_spark_sql *sql, const kp_conversion *plan, const char *value) {
    const kp_type to = *plan->to;
    if (kp_is_big_decimal(to)) {
        return NULL;
    }
    if (plan->from == NULL || plan->from->kind == KP_TYPE_NULL) {
        return kp_sparkf(sql, "CAST(NULL AS %s)", kp_spark_type(sql, to));
    }
    if (plan->members != NULL) {
        return (to.kind == KP_TYPE_STRUCT ? convert_struct : convert_items)(sql, plan, value);
    }
    if (kp_is_floating(*plan->from) && kp_is_integral(to)) {
        return make_whole(sql, plan, value);
    }
    return !kp_is_string(to) || is_spelt_alike(*plan->from) || plan->from->kind == KP_TYPE_DATE
               ? kp_spark_cast(sql, "CAST", *plan->from, to, value)
               : NULL;
}

static const char *parse(kp_source *source, const kp_remote_part *part, const char *whole) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const char *text = kp_spark_variable_for(sql, whole);
    const char *value =
        kp_sparkf(sql, "coalesce(%s, if(%s IS NULL, NULL, %s))",
                  kp_spark_read_declared(sql, &(kp_declared_type){.type = *part->parsed}, text),
                  text, kp_spark_misfit(source, part, part->parsed, text));
    if (kp_is_floating(*part->parsed)) {
        value = kp_sparkf(
            sql,
            "if(trim(%s) RLIKE '^[-+]?[0-9]+$' AND abs(try_cast(%s AS DOUBLE)) >= %.0fD, %s, %s)",
            text, text, kp_first_shared_float(*part->parsed),
            kp_spark_misfit(source, part, part->parsed, text), value);
    }
    if (kp_counts_nanoseconds(*part->parsed) && !kp_counts_nanoseconds(*part->conversion->to)) {
        const char *nanos = kp_spark_variable(sql);
        const char *refusal = kp_spark_raise(
            sql, "the value ", text,
            kp_sparkf(sql,
                      " of '%s' has nanoseconds, which the type that it meets lacks; declare "
                      "both a timestamp with --type",
                      part->name));
        value = kp_spark_let(sql, nanos, value,
                             kp_sparkf(sql, "if(%s <> 0, %s, %s)",
                                       kp_spark_rest(sql, *part->parsed, nanos), refusal, nanos));
    }
    return kp_spark_let(sql, text, whole, value);
}

const char *kp_spark_converted(kp_source *source, const kp_remote_part *part) {
    const kp_conversion *plan = part->conversion;
    const kp_remote_column *column = part->column;
    const bool is_text = part->parsed != NULL || kp_is_string(*plan->from);
    if (part->parsed != NULL && part->parsed->kind == KP_TYPE_BINARY) {
        return NULL;
    }
    if (is_text &&
        (kp_is_collection(column->field.type) || column->field.type.kind == KP_TYPE_BINARY)) {
        return NULL;
    }
    const char *value = is_text ? kp_spark_key_text(source, column) : column->value_sql;
    return convert(kp_spark_sql_of(source), plan,
                   part->parsed != NULL ? parse(source, part, value) : value);
}

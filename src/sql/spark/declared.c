#include "sql/spark/declared.h"

#include "sql/spark/nanoseconds.h"
#include "sql/spark/numerals.h"

#define DAY "(?!0000)\\d{4}-\\d\\d?-\\d\\d?"

/* Its groups are the day, hours and minutes, seconds, their fraction, and the offset. */
#define MOMENT                                                                 \
    "(" DAY ")(?:[T ](\\d\\d?:\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9})0*+)?)?\\s*+" \
    "(?:(?i:z|utc)|([+-]\\d\\d(?::?\\d\\d)?))?)?"

static const char *read_floating(kp_spark_sql *sql, const char *type, const char *text) {
    const char *value = kp_sparkf(sql, "try_cast(%s AS %s)", text, type);
    return kp_sparkf(sql,
                     "CASE WHEN %s THEN if(abs(%s) = double('inf') OR %s = 0 AND %s <> '', NULL, "
                     "%s) WHEN %s THEN CAST('NaN' AS %s) WHEN %s THEN %s END",
                     kp_spark_fits(sql, text, KP_NUMERAL), value, value,
                     kp_spark_numeral(sql, text).digits, value,
                     kp_spark_fits(sql, text, "(?i)[+-]?nan"), type,
                     kp_spark_fits(sql, text, KP_SPECIAL_NUMERAL), value);
}

static const char *read_timestamp(kp_spark_sql *sql, const char *text) {
    const char *moment = kp_sparkf(
        sql,
        "try_cast(regexp_replace(replace(replace(regexp_replace(%s, r'\\A" MOMENT "\\z', "
        "'$1 $2:$3.$4$5'), ' :', ' 0:0:'), ':.', ':0.'), r'\\.(?!\\d)', '') AS TIMESTAMP)",
        text);
    moment = kp_spark_add_nanoseconds(sql, KP_TYPE(TIMESTAMP), moment,
                                      kp_spark_nanoseconds_in(sql, text));
    return kp_sparkf(sql, "CASE WHEN %s THEN %s END", kp_spark_fits(sql, text, MOMENT), moment);
}

static const char *read_trimmed(kp_spark_sql *sql, kp_type type, const char *text) {
    const char *name = kp_spark_type(sql, type);
    const char *cast = kp_sparkf(sql, "try_cast(%s AS %s)", text, name);
    const char *pattern = type.kind == KP_TYPE_DATE ? DAY : "\\p{Alnum}++";
    if (kp_is_floating(type)) {
        return read_floating(sql, name, text);
    }
    if (type.kind == KP_TYPE_DECIMAL) {
        return kp_spark_exact_decimal(sql, text, type);
    }
    if (type.kind == KP_TYPE_TIMESTAMP) {
        return read_timestamp(sql, text);
    }
    if (kp_is_integral(type)) {
        pattern = "[+-]?+(?:\\d++(?:\\.0*+)?|\\.0++)";
        cast = kp_sparkf(sql, "try_cast(try_cast(%s AS DECIMAL(38, 0)) AS %s)", text, name);
    }
    return kp_sparkf(sql, "CASE WHEN %s THEN %s END", kp_spark_fits(sql, text, pattern), cast);
}

const char *kp_spark_trimmed(kp_spark_sql *sql, const char *text) {
    return kp_sparkf(sql, "btrim(%s, ' \\t\\n\\u000b\\u000c\\r')", text);
}

const char *kp_spark_read_declared(kp_spark_sql *sql, const kp_declared_type *type,
                                   const char *text) {
    if (type->type.kind == KP_TYPE_STRING) {
        return text;
    }
    const char *trimmed = kp_spark_variable(sql);
    return kp_spark_let(sql, trimmed, kp_spark_trimmed(sql, text),
                        read_trimmed(sql, type->type, trimmed));
}

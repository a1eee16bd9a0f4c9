#include "sql/spark/nanoseconds.h"

#include "value/widen.h"

#define MICROSECOND "INTERVAL '0.000001' SECOND"

const char *kp_spark_add_nanoseconds(kp_spark_sql *sql, kp_type type, const char *value,
                                     const char *nanos) {
    const char *micros = kp_is_interval(type)
                             ? kp_sparkf(sql, "(%s div " MICROSECOND ")", value)
                             : kp_sparkf(sql, "unix_micros(CAST(%s AS TIMESTAMP))", value);
    return kp_sparkf(sql, "CAST(CAST(%s AS DECIMAL(19, 0)) * 1000 + %s AS %s)", micros, nanos,
                     kp_spark_type(sql, kp_in_nanoseconds(type)));
}

const char *kp_spark_nanoseconds_in(kp_spark_sql *sql, const char *text) {
    return kp_sparkf(sql, "int(rpad(regexp_extract(%s, r'[.,]\\d{6}(\\d+)', 1), 3, '0'))", text);
}

const char *kp_spark_rest(kp_spark_sql *sql, kp_type type, const char *value) {
    return kp_sparkf(sql, "int(%s(%s, 1000))", kp_is_interval(type) ? "mod" : "pmod", value);
}

const char *kp_spark_whole(kp_spark_sql *sql, kp_type type, const char *value) {
    const char *whole = kp_is_interval(type)
                            ? kp_sparkf(sql, MICROSECOND " * (%s div 1000)", value)
                            : kp_sparkf(sql, "timestamp_micros(bigint(floor(%s / 1000)))", value);
    return kp_sparkf(sql, "CAST(%s AS %s)", whole, kp_spark_type(sql, kp_in_microseconds(type)));
}

static const char *cast_members(kp_spark_sql *sql, const char *verb, kp_type from, kp_type to,
                                const char *value) {
    if (to.kind == KP_TYPE_STRUCT) {
        kp_buffer list = {0};
        for (size_t index = 0; index < to.member_count; index++) {
            const kp_type own = from.members[index];
            const char *member = kp_sparkf(sql, "(%s).%s", value, kp_spark_name(sql, own.name));
            kp_spark_list(&list, ", ", kp_spark_string(sql, to.members[index].name));
            kp_spark_list(&list, ", ", kp_spark_cast(sql, verb, own, to.members[index], member));
        }
        return kp_sparkf(sql, "if(%s IS NULL, NULL, named_struct(%s))", value,
                         kp_spark_take(sql, &list));
    }
    for (size_t index = 0; index < to.member_count; index++) {
        const char *items[] = {kp_spark_variable(sql), kp_spark_variable(sql)};
        value = kp_sparkf(
            sql, "transform%s(%s, (%s, %s) -> %s)",
            to.kind == KP_TYPE_ARRAY ? "" : (const char *[]){"_keys", "_values"}[index], value,
            items[0], items[1],
            kp_spark_cast(sql, verb, from.members[index], to.members[index], items[index]));
    }
    return value;
}

static const char *cast_to_nanoseconds(kp_spark_sql *sql, const char *verb, kp_type from,
                                       kp_type to, const char *value) {
    const kp_type whole = kp_in_microseconds(to);
    return kp_counts_nanoseconds(from)
               ? value
               : kp_spark_add_nanoseconds(sql, whole, kp_spark_cast(sql, verb, from, whole, value),
                                          kp_is_string(from) ? kp_spark_nanoseconds_in(sql, value)
                                                             : "0");
}

static const char *cast_from_nanoseconds(kp_spark_sql *sql, const char *verb, kp_type from,
                                         kp_type to, const char *value) {
    const char *whole = kp_spark_whole(sql, from, value);
    const char *rest = kp_spark_rest(sql, from, value);
    if (kp_is_timestamp(from) && kp_is_number(to) && !kp_is_integral(to)) {
        return kp_sparkf(sql, "%s(double(%s) + %s / 1e9 AS %s)", verb, whole, rest,
                         kp_spark_type(sql, to));
    }
    if (kp_is_interval(from) && to.kind == KP_TYPE_DECIMAL) {
        return kp_sparkf(sql, "%s(%s * 0.000000001 AS %s)", verb, value, kp_spark_type(sql, to));
    }
    const char *cast = kp_spark_cast(sql, verb, kp_in_microseconds(from), to, whole);
    if (kp_is_interval(from) && kp_is_string(to)) {
        return kp_sparkf(sql,
                         "if(%s = 0, %s, regexp_replace(%s, r'\\x27-?([\\d :]+)[.\\d]*\\x27', "
                         "concat(chr(39), if(%s < 0, '-', ''), '$1.', rtrim('0', lpad(abs(%s) %% "
                         "1000000000, 9, '0')), chr(39))))",
                         rest, cast, cast, value, value);
    }
    return kp_is_string(to)
               ? kp_sparkf(sql,
                           "if(%s = 0, %s, date_format(%s, 'yyyy-MM-dd HH:mm:ss.SSSSSS') || "
                           "rtrim('0', lpad(%s, 3, '0')))",
                           rest, cast, whole, rest)
               : cast;
}

static void to_text(kp_type *type, const void *context) {
    (void)context;
    *type = kp_counts_nanoseconds(*type) ? KP_TYPE(STRING) : *type;
}

const char *kp_spark_cast(kp_spark_sql *sql, const char *verb, kp_type from, kp_type to,
                          const char *value) {
    if (from.kind != KP_TYPE_NULL &&
        (kp_type_any(from, kp_counts_nanoseconds) || kp_type_any(to, kp_counts_nanoseconds))) {
        if (!kp_is_collection(from)) {
            return (kp_counts_nanoseconds(to) ? cast_to_nanoseconds
                                              : cast_from_nanoseconds)(sql, verb, from, to, value);
        }
        if (kp_is_collection(to)) {
            return cast_members(sql, verb, from, to, value);
        }
        kp_type texts = from;
        sql->failed |= !kp_type_map(&texts, to_text, NULL, &sql->arena);
        value = sql->failed ? value : cast_members(sql, verb, from, texts, value);
    }
    return kp_sparkf(sql, "%s(%s AS %s)", verb, value, kp_spark_type(sql, to));
}

#include "sql/spark/numerals.h"

kp_numeral_sql kp_spark_numeral(kp_spark_sql *sql, const char *text) {
    const char *exponent = kp_sparkf(
        sql, "CAST(coalesce(nullif(regexp_extract(%s, '[eE](.+)', 1), ''), '0') AS DOUBLE)", text);
    kp_numeral_sql made = {
        .digits = kp_sparkf(sql, "regexp_replace(%s, r'^[-+0.]+|[.]|[eE].*', '')", text),
        .written_scale =
            kp_sparkf(sql, "(length(regexp_extract(%s, r'[.](\\d*)', 1)) - %s)", text, exponent)};
    made.whole_digits = kp_sparkf(sql, "if(%s = '', 0, length(%s) - %s)", made.digits, made.digits,
                                  made.written_scale);
    made.places = kp_sparkf(sql, "(length(rtrim('0', %s)) - %s)", made.digits, made.whole_digits);
    return made;
}

const char *kp_spark_exact_decimal(kp_spark_sql *sql, const char *text, kp_type type) {
    const char *plain = kp_sparkf(sql, "-?\\d++(?:\\.\\d{0,%d})?", type.scale);
    return kp_sparkf(sql, "CASE WHEN %s OR %s AND %s <= %d THEN try_cast(%s AS %s) END",
                     kp_spark_fits(sql, text, plain), kp_spark_fits(sql, text, KP_NUMERAL),
                     kp_spark_numeral(sql, text).places, type.scale, text,
                     kp_spark_type(sql, type));
}

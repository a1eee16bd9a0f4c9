#include "sql/spark/bounds.h"

#include "sql/spark/columns.h"
#include "sql/spark/conversion.h"
#include "sql/spark/declared.h"
#include "sql/spark/keys.h"
#include "sql/spark/nanoseconds.h"
#include "sql/spark/numerals.h"

/* The `head` of a bound. No number has that of an instant. */
enum { INSTANT = 1, MOST_PLACES = 1 << 13, ENDLESS = INT16_MAX };

static const char *bound(kp_spark_sql *sql, const char *head, const char *rest) {
    return kp_sparkf(sql, "named_struct('head', int(%s), 'rest', CAST(%s AS DECIMAL(38, 0)))", head,
                     rest);
}

static const char *endless(kp_spark_sql *sql, const char *sign) {
    return bound(sql, kp_sparkf(sql, "%s * %d", sign, ENDLESS), "0");
}

static const char *instant(kp_spark_sql *sql, const char *nanoseconds) {
    return bound(sql, kp_sparkf(sql, "%d", INSTANT), nanoseconds);
}

static const char *of_text(kp_source *source, const kp_remote_part *part, const char *text) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_numeral_sql numeral = kp_spark_numeral(sql, text);
    const char *sign = kp_sparkf(sql, "if(startswith(%s, '-'), -1, 1)", text);
    const char *misfit = kp_spark_misfit(source, part, NULL, text);
    const char *number = bound(
        sql,
        kp_sparkf(sql, "if(%s = '', 0, %s * (%s + %d))", numeral.digits, sign, numeral.whole_digits,
                  INSTANT + MOST_PLACES),
        kp_sparkf(sql, "concat(if(%s < 0, '-', ''), rpad(%s, 38, '0'))", sign, numeral.digits));
    const char *moment = kp_spark_read_declared(
        sql, &(kp_declared_type){.type = kp_in_nanoseconds(KP_TYPE(TIMESTAMP))}, text);
    return kp_sparkf(sql,
                     "CASE WHEN %s THEN if(length(rtrim('0', %s)) <= 38 AND abs(%s) < %d, %s, %s) "
                     "WHEN %s THEN %s ELSE %s END",
                     kp_spark_fits(sql, text, KP_NUMERAL), numeral.digits, numeral.whole_digits,
                     MOST_PLACES, number, misfit, kp_spark_fits(sql, text, "(?i)-?inf(?:inity)?"),
                     endless(sql, sign),
                     instant(sql, kp_sparkf(sql, "coalesce(%s, %s)", moment, misfit)));
}

kp_obstacle kp_spark_add_bound(kp_source *source, const kp_remote_part *part, int sign,
                               kp_buffer *out) {
    kp_spark_sql *sql = kp_spark_sql_of(source);
    const kp_remote_column *column = part->column;
    const kp_type type = column->field.type;
    const char *own = kp_spark_variable(sql);
    const char *value = NULL;
    if (kp_is_datetime(type)) {
        value = kp_spark_cast(sql, "CAST", type, kp_in_nanoseconds(KP_TYPE(TIMESTAMP)),
                              column->value_sql);
    } else if (type.kind == KP_TYPE_FLOAT) {
        value = kp_sparkf(sql, "string(double(%s))", column->value_sql);
    } else {
        value = kp_spark_trimmed(sql, kp_spark_key_text(source, column));
    }
    const char *given = kp_is_datetime(type) ? instant(sql, own) : of_text(source, part, own);
    kp_buffer_add(out, kp_spark_let(sql, own, value,
                                    kp_sparkf(sql, "if(%s IS NULL, %s, %s)", own,
                                              endless(sql, sign < 0 ? "-1" : "1"), given)));
    out->failed |= sql->failed;
    return NULL;
}

void kp_spark_add_is_of_kind(const char *bound, bool is_instant, kp_buffer *sql) {
    if (is_instant) {
        kp_buffer_printf(sql, "%s.head = %d", bound, INSTANT);
    } else {
        kp_buffer_printf(sql, "abs(%s.head) NOT IN (%d, %d)", bound, INSTANT, ENDLESS);
    }
}

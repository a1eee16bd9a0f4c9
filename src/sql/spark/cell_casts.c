#include "sql/spark/cell_casts.h"

#include "sql/spark/nanoseconds.h"
#include "sql/spark/numerals.h"

#define MONTH "(?:0?[1-9]|1[0-2])"
#define DAY "(?:0?[1-9]|[12]\\d|3[01])"
#define MONTH_NAME "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\\p{Alpha}*+"
#define IN_NUMBERS(mark) "(?:" DAY mark " ?" MONTH "|" MONTH mark " ?" DAY ")" mark " ?"
#define IN_WORDS \
    "(?:" MONTH_NAME ". ?" DAY "\\D|" DAY "(?:\\P{Alnum}|\\p{Alpha}) ?" MONTH_NAME ".) ?"
#define YEAR_FIRST(mark) "\\d{4}" mark " ?" MONTH mark " ?" DAY "(?:\\D.*)?"

#define LOCAL_DATE                                                                  \
    "(?s)" YEAR_FIRST("/") "|" YEAR_FIRST("\\.") "|(?:(?:" IN_WORDS "|" IN_NUMBERS( \
        "/") "|" IN_NUMBERS("-") ")(?:\\d\\d){1,2}|" IN_NUMBERS("\\.") "\\d{4})(?:[ T,].*)?"

/* Far beyond the years that a cell can have. */
#define NO_MOMENT "timestamp_micros(4611686018427387904L)"

const char *kp_spark_cell_trimmed(kp_spark_sql *sql, const char *cell) {
    return kp_sparkf(sql, "regexp_replace(%s, r'\\A[\\x00- ]++|(?<![\\x00- ])[\\x00- ]++\\z', '')",
                     cell);
}

const char *kp_spark_cell_moment(kp_spark_sql *sql, const char *text) {
    return kp_sparkf(sql, "CASE WHEN %s THEN try_cast(%s AS TIMESTAMP) END",
                     kp_spark_fits(sql, text, "(?s)" YEAR_FIRST("-")), text);
}

const char *kp_spark_cell_is_local_date(kp_spark_sql *sql, const char *text) {
    return kp_spark_fits(sql, text, LOCAL_DATE);
}

const char *kp_spark_cell_is_comma_number(kp_spark_sql *sql, const char *text) {
    return kp_spark_fits(sql, text, "(?=.*,)-?\\d++(?:[,. ]\\d++)*+");
}

/* A number that stands on the same side of each constant as the cell does: the type has one place
 * more than they have, which marks that digits were cut, and its largest value is above them. */
static const char *read_compared(kp_spark_sql *sql, kp_type type, const char *text) {
    const kp_numeral_sql number = kp_spark_numeral(sql, text);
    const int whole = type.precision - type.scale;
    const char *sign = kp_sparkf(sql, "if(startswith(%s, '-'), '-', '')", text);
    const char *largest = kp_sparkf(sql, "repeat('9', %d) || 'E-%d'", type.precision, type.scale);
    return kp_sparkf(
        sql,
        "CAST(CASE WHEN %s THEN if(%s = '-NaN', '', %s) || %s WHEN NOT %s THEN NULL "
        "WHEN %s > %d THEN %s || %s WHEN %s < %d THEN %s ELSE %s || left(%s, int(greatest(%s + %d, "
        "0))) || '1E-%d' END AS %s)",
        kp_spark_fits(sql, text, KP_SPECIAL_NUMERAL), text, sign, largest,
        kp_spark_fits(sql, text, KP_NUMERAL), number.whole_digits, whole, sign, largest,
        number.places, type.scale, text, sign, number.digits, number.whole_digits, type.scale - 1,
        type.scale, kp_spark_type(sql, type));
}

/* NULL for a misfit. */
static const char *read_cell(kp_spark_sql *sql, const kp_expr *cast, const char *text) {
    const bool is_compared = cast->cast_mode == KP_CAST_COMPARED;
    const char *type = kp_spark_type(sql, cast->type);
    if (kp_is_datetime(cast->type)) {
        const char *moment =
            kp_sparkf(sql, "CAST(%s AS %s)", kp_spark_cell_moment(sql, text), type);
        return is_compared ? kp_sparkf(sql, "coalesce(%s, if(%s, NULL, " NO_MOMENT "))", moment,
                                       kp_spark_cell_is_local_date(sql, text))
                           : moment;
    }
    if (cast->type.kind == KP_TYPE_DECIMAL) {
        return is_compared ? read_compared(sql, cast->type, text)
                           : kp_spark_exact_decimal(sql, text, cast->type);
    }
    return kp_sparkf(sql, "CASE WHEN %s THEN try_cast(%s AS %s) END",
                     kp_is_floating(cast->type)
                         ? kp_spark_fits(sql, text, KP_NUMERAL "|" KP_SPECIAL_NUMERAL)
                         : "TRUE",
                     text, type);
}

static const char *raise_misfit(kp_spark_sql *sql, const kp_expr *cast, const char *text) {
    const kp_type from = cast->args[0]->type;
    kp_buffer names = {0};
    for (size_t index = 0; index < from.member_count; index++) {
        kp_spark_list(&names, " or ", kp_sparkf(sql, "'%s'", from.members[index].name));
    }
    const char *start = kp_sparkf(sql, "the column %s has ", kp_spark_take(sql, &names));
    const char *misfit = kp_spark_raise(
        sql, start, text,
        kp_sparkf(sql,
                  ", which is not a %s; read it as NULL with --null or try_cast, or cast the "
                  "column to STRING to compare it as text",
                  kp_is_number(cast->type)     ? "number"
                  : kp_is_datetime(cast->type) ? "date"
                                               : kp_spark_type(sql, cast->type)));
    if (kp_is_datetime(cast->type)) {
        return kp_sparkf(sql, "if(%s, %s, %s)", kp_spark_cell_is_local_date(sql, text),
                         kp_spark_raise(sql, start, text,
                                        ", which is not an ISO date; give its form, as in "
                                        "to_date(column, 'dd/MM/yyyy')"),
                         misfit);
    }
    return kp_sparkf(
        sql, "if(%s, %s, %s)",
        kp_is_number(cast->type) ? kp_spark_cell_is_comma_number(sql, text) : "FALSE",
        kp_spark_raise(
            sql, start, text,
            ", and a number has no commas; write double(replace(column, ',')) for commas "
            "between thousands, or double(translate(column, ',. ', '.')) for a decimal "
            "comma"),
        misfit);
}

/* A pattern for the usual cells, which Spark's own cast reads exactly; or NULL. */
static const char *plain_form(kp_spark_sql *sql, const kp_expr *cast) {
    const kp_type type = cast->type;
    if (type.kind == KP_TYPE_DECIMAL) {
        return kp_sparkf(sql, "-?(?=\\d)\\d{0,%d}(?:\\.\\d{0,%d})?", type.precision - type.scale,
                         type.scale - (cast->cast_mode == KP_CAST_COMPARED));
    }
    return kp_is_number(type)     ? "-?\\d++(?:\\.\\d++)?"
           : kp_is_datetime(type) ? "\\d{4}-\\d\\d-\\d\\d(?:[ T]\\d\\d:\\d\\d:\\d\\d)?"
                                  : NULL;
}

/* Spark interprets a lambda, so the usual cells go round it. */
static const char *cast_cell(kp_spark_sql *sql, const kp_expr *cast, const char *cell) {
    const char *text = kp_spark_variable(sql);
    const char *any =
        kp_spark_let(sql, text, kp_spark_cell_trimmed(sql, cell),
                     kp_sparkf(sql, "CASE WHEN %s IS NOT NULL THEN coalesce(%s, %s) END", text,
                               read_cell(sql, cast, text), raise_misfit(sql, cast, text)));
    const char *plain = cast->args[0]->kind == KP_EXPR_COLUMN ? plain_form(sql, cast) : NULL;
    return plain != NULL ? kp_sparkf(sql, "coalesce(CASE WHEN %s THEN try_cast(%s AS %s) END, %s)",
                                     kp_spark_fits(sql, cell, plain), cell,
                                     kp_spark_type(sql, cast->type), any)
                         : any;
}

const char *kp_spark_cast_cell(kp_spark_sql *sql, const kp_expr *cast, const char *cell) {
    kp_expr whole = *cast;
    whole.type = kp_in_microseconds(cast->type);
    const char *value = cast_cell(sql, &whole, cell);
    return kp_counts_nanoseconds(cast->type)
               ? kp_spark_add_nanoseconds(sql, whole.type, value,
                                          kp_spark_nanoseconds_in(sql, cell))
               : value;
}

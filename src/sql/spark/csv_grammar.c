#include "sql/spark/csv_grammar.h"

#define NOTHING "(?!)"

static const char *pattern_of(kp_spark_sql *sql, char character) {
    return kp_spark_pattern(sql, (kp_text){&character, character != 0});
}

const char *kp_csv_row_of(const kp_csv_grammar *csv, const char *cell) {
    kp_spark_sql *sql = csv->sql;
    const kp_dialect *dialect = csv->dialect;
    const char *more = kp_sparkf(sql, "%s(?:%s%s)", cell, csv->separator, cell);
    if (dialect->width == 0) {
        return kp_sparkf(sql, "%s*+", more);
    }
    return kp_sparkf(sql, "%s{%zu,%zu}+", more, dialect->pads_short_rows ? 0 : dialect->width - 1,
                     dialect->width - 1);
}

static const char *skipped_lines(const kp_csv_grammar *csv) {
    const kp_dialect *dialect = csv->dialect;
    const bool skips_bare = dialect->skip_empty_rows || dialect->loose_header.size > 0;
    const char *blank = dialect->keeps_spaces ? NOTHING
                                              : kp_sparkf(csv->sql, "%s%s", csv->padding,
                                                          dialect->width <= 1 ? "++" : "*+");
    return kp_sparkf(csv->sql, "%s|%s|%s", blank, csv->comment,
                     skips_bare ? kp_sparkf(csv->sql, "(?:%s)*+", csv->separator) : NOTHING);
}

kp_csv_grammar kp_csv_grammar_of(kp_spark_sql *sql, const kp_dialect *dialect) {
    const char *delimiter = kp_spark_pattern(sql, kp_separator(dialect));
    const char *quote = pattern_of(sql, dialect->quote);
    const char *escape = pattern_of(sql, dialect->escape);
    kp_csv_grammar made = {
        sql,
        dialect,
        quote,
        .marks = kp_sparkf(sql, "%s%s", quote, escape),
        .separator = kp_sparkf(sql, "%s%s", delimiter, dialect->is_spaced ? " ?+" : ""),
        .padding = dialect->delimiter == ' '    ? "\\t"
                   : dialect->delimiter == '\t' ? " "
                                                : "[ \\t]",
        .bare_cell = dialect->long_delimiter.size > 0
                         ? kp_sparkf(sql, "(?:(?!%s)[^\\r\\n])*+", delimiter)
                         : kp_sparkf(sql, "[^%s\\r\\n]*+", delimiter),
        .comment = dialect->comment.size > 0
                       ? kp_sparkf(sql, "%s[^\\r\\n]*+", kp_spark_pattern(sql, dialect->comment))
                       : NOTHING};
    made.cell = made.bare_cell;
    if (dialect->quote != 0) {
        const char *escaped =
            dialect->escape != 0 ? kp_sparkf(sql, "|%s[%s]?+", escape, made.marks) : "";
        made.cell = kp_sparkf(sql, "(?>%s(?:[^%s]++|%s%s%s)*+%s%s*+|(?!%s)%s)", quote, made.marks,
                              quote, quote, escaped, quote, made.padding, quote, made.bare_cell);
    }
    made.record = kp_sparkf(sql, "%s(?:%s%s)*+", made.cell, made.separator, made.cell);
    made.row = kp_csv_row_of(&made, made.cell);
    if (dialect->has_trailer && dialect->width > 1) {
        made.row =
            kp_sparkf(sql, "%s(?:%s%s){%zu,%zu}+(?:%s)%s", made.cell, made.separator, made.cell,
                      dialect->pads_short_rows ? 0 : dialect->width - 2, dialect->width - 2,
                      made.separator, dialect->pads_short_rows ? "?+" : "");
    }
    made.skipped = skipped_lines(&made);
    return made;
}

/* But for quotes and case, in which the writers of joined files may differ. */
static const char *plainly(const kp_csv_grammar *csv, const char *line) {
    const kp_text quote = {&csv->dialect->quote, csv->dialect->quote != 0};
    return kp_sparkf(csv->sql, "lower(replace(%s, %s))", line, kp_spark_text(csv->sql, quote));
}

/* The first reading has shown that the rows fit, so under a loose header the others are titles. */
const char *kp_csv_is_row(const kp_csv_grammar *csv) {
    kp_spark_sql *sql = csv->sql;
    const kp_text header = csv->dialect->loose_header;
    const char *is_kept = kp_sparkf(sql, "NOT %s", kp_spark_fits(sql, "text", csv->skipped));
    return header.size == 0 ? is_kept
                            : kp_sparkf(sql, "%s AND %s AND %s <> %s", is_kept,
                                        kp_spark_fits(sql, "text", csv->row), plainly(csv, "text"),
                                        plainly(csv, kp_spark_text(sql, header)));
}

const char *kp_csv_cells(const kp_csv_grammar *csv) {
    kp_spark_sql *sql = csv->sql;
    const kp_dialect *dialect = csv->dialect;
    const char *cells = kp_sparkf(sql, "split(text, r'%s', -1)", csv->separator);
    if (dialect->quote == 0) {
        return cells;
    }
    return kp_sparkf(sql,
                     "if(contains(text, %s), regexp_extract_all(concat(%s, '%s', text), r'%s(%s)', "
                     "1), %s)",
                     kp_spark_text(sql, (kp_text){&dialect->quote, 1}),
                     kp_spark_text(sql, kp_separator(dialect)), dialect->is_spaced ? " " : "",
                     csv->separator, csv->cell, cells);
}

const char *kp_csv_value(const kp_csv_grammar *csv, const char *cell) {
    kp_spark_sql *sql = csv->sql;
    if (csv->dialect->quote != 0) {
        cell = kp_sparkf(sql,
                         "if(startswith(%s, %s), regexp_replace(regexp_extract(%s, "
                         "r'(?s)\\A.(.*)%s', 1), r'[%s]([%s])', '$1'), %s)",
                         cell, kp_spark_text(sql, (kp_text){&csv->dialect->quote, 1}), cell,
                         csv->quote, csv->marks, csv->marks, cell);
    }
    return kp_sparkf(sql, "nullif(%s, '')", cell);
}

/* The grammar of source/text, as regular expressions that the executors run. */
#ifndef KP_SQL_SPARK_CSV_GRAMMAR_H
#define KP_SQL_SPARK_CSV_GRAMMAR_H

#include "formats/text/dialect.h"
#include "sql/spark/sql.h"

/* The repeats are possessive, which Java runs without recursion. */
typedef struct kp_csv_grammar {
    kp_spark_sql *sql;
    const kp_dialect *dialect;
    const char *quote; /* "" for none */
    const char *marks; /* the quote and the escape */
    const char *separator;
    const char *padding;
    const char *bare_cell; /* as if nothing quoted */
    const char *cell;
    const char *record; /* of any width */
    const char *row;
    const char *comment; /* matches nothing if there are none */
    const char *skipped; /* a line that is no row */
} kp_csv_grammar;

kp_csv_grammar kp_csv_grammar_of(kp_spark_sql *sql, const kp_dialect *dialect);

/* A pattern for as many of `cell` as a row may have. */
const char *kp_csv_row_of(const kp_csv_grammar *csv, const char *cell);

/* SQL for whether the record `text` is a row. */
const char *kp_csv_is_row(const kp_csv_grammar *csv);

/* SQL for the array of its cells, as they are written. */
const char *kp_csv_cells(const kp_csv_grammar *csv);

/* SQL for the value of such a cell. */
const char *kp_csv_value(const kp_csv_grammar *csv, const char *cell);

#endif

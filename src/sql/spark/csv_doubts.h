/* The second readings that only a CSV file's rows can raise. The pass that proves the rows well
 * formed also counts those that may be odd; only if there are any does another look at them. */
#ifndef KP_SQL_SPARK_CSV_DOUBTS_H
#define KP_SQL_SPARK_CSV_DOUBTS_H

#include "sql/spark/csv_grammar.h"
#include "sql/spark/csv_layouts.h"

typedef struct kp_csv_records {
    kp_source *source;
    const kp_csv_layouts *layouts; /* all the table's */
    const kp_csv_layout *layout;
    kp_csv_grammar csv;
    const char *from; /* a table of lines, with a record in each */
    bool is_whole;    /* so its `line` counts the records below the header */
} kp_csv_records;

/* SQL that is false for nearly every record `text` that raises no doubt. */
const char *kp_csv_may_be_odd(const kp_csv_records *records);

/* Reads the records, and notes their doubts. */
KP_MUST_CHECK kp_status kp_csv_doubt_records(const kp_csv_records *records, kp_error *error);

#endif

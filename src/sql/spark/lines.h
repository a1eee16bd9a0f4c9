/* Text files as lines, which SQL then parses: Spark's own readers drop or mend rows that they don't
 * understand. Each task reads one block of one file, so a count of its rows numbers the lines. */
#ifndef KP_SQL_SPARK_LINES_H
#define KP_SQL_SPARK_LINES_H

#include "sql/spark/files.h"

/* Counts the rows of a task from 0. The higher bits are the task's number. */
#define KP_SPARK_ROW_COUNTER "(monotonically_increasing_id() & 8589934591L)"

/* Gives a table with `text`, `is_utf8`, `path`, `block`, and `line`, from 0 in each block. With
 * `is_whole`, each file is one row. */
KP_MUST_CHECK kp_status kp_spark_read_lines(kp_source *source, kp_spark_files files, bool is_whole,
                                            const char **lines, kp_error *error);

/* The first line that a reader refuses. */
typedef struct kp_spark_flaw {
    const char *place; /* the file and the line, for people; NULL when there is no flaw */
    kp_text text;
    bool is_utf8;
    int64_t counted; /* all the lines for which `counts` is true */
    int64_t odd;     /* likewise for `is_odd` */
} kp_spark_flaw;

/* Conditions on a line. */
typedef struct kp_spark_line_tests {
    const char *is_sound;
    const char *counts;
    const char *is_odd;
} kp_spark_line_tests;

/* `lines` is such a table. `unit` says what its `line` counts. */
KP_MUST_CHECK kp_status kp_spark_find_flaw(kp_source *source, const char *lines, const char *unit,
                                           kp_spark_line_tests tests, kp_spark_flaw *flaw,
                                           kp_error *error);

/* Fails if there is a flaw. `cause` follows the line's text. */
KP_MUST_CHECK kp_status kp_spark_refuse_flaw(kp_spark_flaw flaw, const char *cause,
                                             kp_error *error);

#endif

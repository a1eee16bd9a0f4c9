/* Groups of files that are read alike, joined into one table whose columns match by name. */
#ifndef KP_SQL_SPARK_PARTS_H
#define KP_SQL_SPARK_PARTS_H

#include "sql/spark/files.h"

/* Spark's readers of JSON keep one member's name for themselves, `_corrupt_record` by default. */
#define KP_SPARK_RESERVED_OPTION "columnNameOfCorruptRecord"
#define KP_SPARK_RESERVED_MEMBER "_keyproof_corrupt_record"

typedef struct kp_spark_part {
    const char *file;           /* one of them, for messages */
    const char *file_with_rows; /* for CSV, if one has any; else NULL */
    /* A FROM clause that has `path`, a URI; `block`, the offset of a piece of that file; and
     * `place`, which counts the rows of that piece from 0. */
    const char *from;
    kp_type row;         /* a struct */
    const char **values; /* SQL for each of its members */
    bool is_json;        /* the values are variants, and `from` has their `record` as text */
} kp_spark_part;

typedef KP_VECTOR(kp_spark_part) kp_spark_parts;

/* Each reads the files as one or more parts. */
KP_MUST_CHECK kp_status kp_spark_read_parquet(kp_source *source, kp_spark_files files,
                                              kp_spark_parts *parts, kp_error *error);
KP_MUST_CHECK kp_status kp_spark_read_csv(kp_source *source, kp_spark_files files,
                                          kp_spark_parts *parts, kp_error *error);
KP_MUST_CHECK kp_status kp_spark_read_json(kp_source *source, kp_spark_files files,
                                           kp_spark_parts *parts, kp_error *error);

/* Sets the remote's `from`, `order`, columns, `file` and `row`. Folders named like day=1 give
 * columns too. */
KP_MUST_CHECK kp_status kp_spark_unite(kp_source *source, kp_spark_files files,
                                       kp_spark_parts parts, kp_error *error);

#endif

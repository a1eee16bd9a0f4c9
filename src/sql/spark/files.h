/* A container's files, as Spark is told of them. Paths are listed here, as for the local engine,
 * and addresses by Spark. Spark then reads just those files. */
#ifndef KP_SQL_SPARK_FILES_H
#define KP_SQL_SPARK_FILES_H

#include "sql/spark/table.h"

typedef struct kp_spark_files {
    const char **names; /* for people; their folders give the partitions */
    const char **paths; /* for Spark */
    size_t count;
} kp_spark_files;

/* There is at least one. Sets the table's `base` and its files. */
KP_MUST_CHECK kp_status kp_spark_list_files(kp_source *source, kp_spark_files *files,
                                            const kp_input_format **format, kp_error *error);

/* After the files' own columns, the view has their path as a URI, and then `_metadata`.`fact`.
 * Releases the reader's options. */
KP_MUST_CHECK kp_status kp_spark_read_files(kp_source *source, kp_spark_files files,
                                            const char *format, json_t *options, const char *fact,
                                            kp_spark_view *view, kp_error *error);

/* A path, here or an address, as Spark takes it. NULL when out of memory. */
const char *kp_spark_path(const char *path, kp_arena *arena);

/* A pattern for just this path. */
const char *kp_spark_glob_of(kp_spark_sql *sql, const char *path);

/* With %2F and the like decoded. NULL when out of memory. */
const char *kp_spark_decode(kp_text encoded, kp_arena *arena);

/* SQL for the same. */
const char *kp_spark_decoded(kp_spark_sql *sql, const char *encoded);

/* SQL for a file's name for people, from its URI. */
const char *kp_spark_file_name(kp_source *source, const char *uri);

#endif

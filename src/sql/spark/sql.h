/* Writing Spark SQL as strings that nest. None is ever NULL: a failure gives "" and is remembered,
 * so a writer goes on freely and checks once. Users' text enters only through the quoting here. */
#ifndef KP_SQL_SPARK_SQL_H
#define KP_SQL_SPARK_SQL_H

#include "base/arena.h"
#include "value/type.h"

/* A zeroed one is ready. Free its arena. */
typedef struct kp_spark_sql {
    kp_arena arena;
    unsigned variables; /* how many names it has made */
    bool failed;
} kp_spark_sql;

KP_PRINTF(2, 3) const char *kp_sparkf(kp_spark_sql *sql, const char *format, ...);

/* Frees the buffer. */
const char *kp_spark_take(kp_spark_sql *sql, kp_buffer *buffer);

/* Adds an item to a list, after `joint` unless it is the first. */
void kp_spark_list(kp_buffer *list, const char *joint, const char *item);

/* A literal. */
const char *kp_spark_text(kp_spark_sql *sql, kp_text text);
const char *kp_spark_string(kp_spark_sql *sql, const char *string);

/* An identifier. */
const char *kp_spark_name(kp_spark_sql *sql, const char *name);

/* Its strings compare by their bytes. */
const char *kp_spark_type(kp_spark_sql *sql, kp_type type);

/* A new name for a lambda's parameter. */
const char *kp_spark_variable(kp_spark_sql *sql);

/* A variable for kp_spark_let; the value itself if it is only a name. */
const char *kp_spark_variable_for(kp_spark_sql *sql, const char *value);

/* Whether all of the text fits a regular expression, which has no apostrophe. */
const char *kp_spark_fits(kp_spark_sql *sql, const char *text, const char *pattern);

/* Ends the job with the message `before`, the start of the text in quotes, and `after`. */
const char *kp_spark_raise(kp_spark_sql *sql, const char *before, const char *text,
                           const char *after);

/* `body`, in which `variable` stands for `value`, computed once. */
const char *kp_spark_let(kp_spark_sql *sql, const char *variable, const char *value,
                         const char *body);

/* A regular expression for just this text, which is safe in a class and in r'...'. */
const char *kp_spark_pattern(kp_spark_sql *sql, kp_text text);

#endif

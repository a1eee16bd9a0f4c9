/* SQL about text that spells a number, such as -1.50e3, with nothing around it. */
#ifndef KP_SQL_SPARK_NUMERALS_H
#define KP_SQL_SPARK_NUMERALS_H

#include "sql/spark/sql.h"

#define KP_NUMERAL "[+-]?+(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?+\\d++)?+"
#define KP_SPECIAL_NUMERAL "(?i:[+-]?+inf(?:inity)?+|nan)|[+-]NaN"

typedef struct kp_numeral_sql {
    const char *digits;        /* from the first that is not 0; empty for zero */
    const char *whole_digits;  /* how many of them stand before the point; may be negative */
    const char *places;        /* how far behind the point the last of them that is not 0 stands */
    const char *written_scale; /* likewise, for the last that is written */
} kp_numeral_sql;

kp_numeral_sql kp_spark_numeral(kp_spark_sql *sql, const char *text);

/* As a decimal of this type; NULL if that would change its value. */
const char *kp_spark_exact_decimal(kp_spark_sql *sql, const char *text, kp_type type);

#endif

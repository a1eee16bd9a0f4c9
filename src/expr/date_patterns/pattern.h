/* Java's date and time patterns, such as dd/MM/yyyy, as Spark takes them: in English, and in UTC.
 */
#ifndef KP_EXPR_DATE_PATTERNS_PATTERN_H
#define KP_EXPR_DATE_PATTERNS_PATTERN_H

#include "expr/evaluate.h"

enum { KP_MOST_DIGITS = 19 };

typedef struct kp_date_pattern_piece {
    char letter;  /* '[' and ']' too; 0 for text that stands for itself */
    size_t count; /* of that letter */
    kp_text text;
    size_t fewest_digits; /* 0 unless it is written as a number */
    size_t most_digits;
    size_t digits_after; /* of fields that follow at once, and that it must leave to them */
} kp_date_pattern_piece;

typedef struct kp_date_pattern {
    const kp_date_pattern_piece *pieces;
    size_t count;
    bool has_era; /* so that years count from 1 in both directions */
} kp_date_pattern;

typedef enum kp_date_pattern_use { KP_TO_FORMAT, KP_TO_PARSE } kp_date_pattern_use;

/* The pattern points into `text`. Fails with KP_ERROR_USAGE, and says why. */
KP_MUST_CHECK kp_status kp_date_pattern_compile(kp_text text, kp_date_pattern_use use,
                                                kp_arena *arena, kp_date_pattern *pattern,
                                                kp_error *error);

void kp_date_pattern_format(const kp_date_pattern *pattern, int64_t timestamp, int nanoseconds,
                            kp_buffer *out);

/* A zone in the text is applied, unless `at` is a timestamp_ntz. */
KP_MUST_CHECK kp_status kp_date_pattern_parse(kp_evaluation *run, const kp_expr *at,
                                              const kp_date_pattern *pattern, kp_text text,
                                              int64_t *timestamp, int *nanoseconds);

#endif

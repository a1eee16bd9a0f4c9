/* What the formats for people say alike about a result, and about a report as a whole. */
#ifndef KP_REPORT_SUMMARY_H
#define KP_REPORT_SUMMARY_H

#include "report/writer.h"

/* A verdict, with the check's severity taken into account. */
typedef enum kp_standing {
    KP_STANDING_PASSED,
    KP_STANDING_FAILED,
    KP_STANDING_WARNED,
    KP_STANDING_EMPTY,
    KP_STANDING_BROKEN,
    KP_STANDINGS,
} kp_standing;

typedef struct kp_standing_words {
    const char *label;
    const char *in_summary;
} kp_standing_words;

extern const kp_standing_words kp_standings[KP_STANDINGS];

typedef struct kp_standing_counts {
    size_t of[KP_STANDINGS];
} kp_standing_counts;

kp_standing kp_standing_of(const kp_result *result);
kp_standing_counts kp_count_standings(const kp_report *report);

/* Such as "<=". */
const char *kp_comparison_sign(kp_comparison comparison);

/* As plain text: "6 records, 5 in 2 duplicate groups". Not for a result in error. */
void kp_put_figures(kp_writer *writer, const kp_result *result);

/* "3 rows", or against a baseline that has the key, "3 rows, up from 2". */
void kp_put_group_size(kp_writer *writer, const kp_group *group);

/* The errors of the run itself, such as a table with no data, which no result tells. Free `items`.
 * A lack of memory fails the writer. */
kp_strings kp_run_errors(kp_writer *writer, const kp_report *report);

#endif

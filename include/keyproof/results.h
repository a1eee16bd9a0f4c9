/* Reading a report: its checks' results, their groups of duplicates, and their rows.
 *
 *     for (size_t i = 0; (result = kp_report_result(report, i)) != NULL; i++) {
 *         puts(kp_result_name(result));
 *     }
 *
 * A function with an `index` counts from 0, and gives NULL or false past the last. The report owns
 * all that these give. Cells are valid UTF-8; a path, or a message that quotes one, may not be. */
#ifndef KEYPROOF_RESULTS_H
#define KEYPROOF_RESULTS_H

#include <keyproof/keyproof.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kp_result kp_result;
typedef struct kp_group kp_group;
typedef struct kp_row kp_row;

/* ---- Reports ---- */

/* A declared check that a run leaves out, with no error. */
typedef struct kp_skipped {
    const char *container; /* or NULL */
    const char *name;
    const char *reason;
} kp_skipped;

typedef struct kp_written_baseline {
    const char *path;
    size_t checks;
    uint64_t groups;    /* of those checks */
    size_t kept_checks; /* others that the file held, and still does */
} kp_written_baseline;

/* In the order in which the checks were added. */
KP_API const kp_result *kp_report_result(const kp_report *report, size_t index);
KP_API const char *kp_report_warning(const kp_report *report, size_t index);
KP_API const kp_skipped *kp_report_skipped(const kp_report *report, size_t index);

/* NULL unless the run wrote one. */
KP_API const kp_written_baseline *kp_report_written_baseline(const kp_report *report);

/* ---- Results: the check ---- */

KP_API const char *kp_result_name(const kp_result *result);
KP_API const char *kp_result_rule(const kp_result *result); /* as a check file spells it */
KP_API const char *kp_result_container(const kp_result *result);
KP_API const char *kp_result_field(const kp_result *result, size_t index);
KP_API const char *kp_result_filter(const kp_result *result);     /* or NULL */
KP_API const char *kp_result_comparison(const kp_result *result); /* such as "lte"; or NULL */
KP_API bool kp_result_only_warns(const kp_result *result);

/* These give NULL for a check that has no such thing. */
KP_API const char *kp_result_period(const kp_result *result, size_t index); /* its start, its end */
KP_API const char *kp_result_history(const kp_result *result, size_t index);
KP_API const char *kp_result_target(const kp_result *result);
KP_API const char *kp_result_target_field(const kp_result *result, size_t index);
KP_API const char *kp_result_target_filter(const kp_result *result);

/* Exactly as written: 0.995 is 995 / 1000. False when the rule has none. */
KP_API bool kp_result_coverage(const kp_result *result, uint64_t *numerator, uint64_t *denominator);

/* ---- Results: what was found ---- */

typedef enum kp_verdict {
    KP_VERDICT_ERROR, /* 0, so that a result that nobody judged can't pass */
    KP_VERDICT_PASSED,
    KP_VERDICT_FAILED,
    KP_VERDICT_UNASSERTED, /* there were no records */
} kp_verdict;

/* Later releases only add values at the end. */
typedef enum kp_figure {
    KP_FIGURE_RECORDS,
    KP_FIGURE_ANOMALOUS_RECORDS,
    KP_FIGURE_CONTAINER_RECORDS, /* before any filter, if the read counted them */
    KP_FIGURE_DUPLICATE_GROUPS,
    KP_FIGURE_DISTINCT_COUNT,
    KP_FIGURE_THRESHOLD,  /* the check's `value` */
    KP_FIGURE_NEW_GROUPS, /* against a baseline, like the rest */
    KP_FIGURE_KNOWN_GROUPS,
    KP_FIGURE_FIXED_GROUPS,
    KP_FIGURE_NEW_RECORDS,
    KP_FIGURE_CLASHING_RECORDS, /* those of the batch whose key is in history */
    KP_FIGURE_MISSING_KEYS,     /* the different ones that the target of Exists In lacks */
} kp_figure;

KP_API kp_verdict kp_result_verdict(const kp_result *result);

/* What failed, or the cause of an error; else NULL. */
KP_API const char *kp_result_message(const kp_result *result);

/* Those of the report's that are about this check. */
KP_API const char *kp_result_warning(const kp_result *result, size_t index);

/* False, with `value` 0, when the rule has no such figure or an error kept it from being counted.
 */
KP_API bool kp_result_figure(const kp_result *result, kp_figure figure, uint64_t *value);

/* Whether the distinct count is no estimate. */
KP_API bool kp_result_is_exact(const kp_result *result);

/* Whether its error is that the data could not be read. */
KP_API bool kp_result_is_unread(const kp_result *result);

/* For a caller that knows rows by cells that the first release showed it. That one cut some
 * nanoseconds, rounded decimals of over 38 digits and ignored Spark's legacy calendar. With
 * `keeps_misread_cells`, and data that has such a type, this is the result with the cells of then;
 * else it is NULL. */
KP_API const kp_result *kp_result_misread(const kp_result *result);

/* Those of the container, when there are groups or rows. */
KP_API const char *kp_result_column(const kp_result *result, size_t index);

/* The largest groups of duplicates, or of missing keys, as many as `example_groups` allows. */
KP_API const kp_group *kp_result_group(const kp_result *result, size_t index);

/* The first rows that fail on their own, as many as `example_rows` allows. */
KP_API const kp_row *kp_result_row(const kp_result *result, size_t index);

/* ---- Groups and rows, with the result that they are of ---- */

KP_API uint64_t kp_group_size(const kp_group *group);
KP_API uint64_t kp_group_known_size(const kp_group *group);   /* in the baseline; else 0 */
KP_API uint64_t kp_group_history_size(const kp_group *group); /* those of its rows in history */
KP_API const kp_row *kp_group_row(const kp_group *group, size_t index);
KP_API bool kp_group_key(const kp_result *result, const kp_group *group, size_t index,
                         kp_cell *cell);

/* A column in which its rows differ, as an index for kp_result_column and kp_row_cell. */
KP_API bool kp_group_differing(const kp_group *group, size_t index, size_t *column);

/* A field that was not read, or in which its rows only look alike. */
KP_API const char *kp_group_uncompared(const kp_group *group, size_t index);

KP_API const char *kp_row_path(const kp_row *row); /* its file or table; or NULL */
KP_API bool kp_row_is_history(const kp_row *row);
KP_API uint64_t kp_row_number(const kp_row *row); /* among the file's data rows, from 1; or 0 */
KP_API uint64_t kp_row_line(const kp_row *row);   /* from 1; 0 when the file is not text */
KP_API const char *kp_row_focus_node(const kp_row *row); /* its IRI, or NULL */
KP_API const char *kp_row_message(const kp_row *row);    /* its own anomaly's text, or NULL */
KP_API bool kp_row_cell(const kp_result *result, const kp_row *row, size_t index, kp_cell *cell);

/* Of a row that fails on its own. Those of a group have the group's. */
KP_API bool kp_row_key(const kp_result *result, const kp_row *row, size_t index, kp_cell *cell);

/* In a database, the cells that tell it from other rows. */
KP_API bool kp_row_locator(const kp_row *row, size_t index, kp_cell *cell);

/* ---- The JSON's structure, for a program that builds values of its own ---- */

typedef enum kp_event {
    KP_EVENT_OBJECT, /* its members follow, then KP_EVENT_END */
    KP_EVENT_ARRAY,  /* likewise */
    KP_EVENT_END,
    KP_EVENT_STRING,
    KP_EVENT_NUMBER, /* as JSON spells it, like the next two */
    KP_EVENT_BOOLEAN,
    KP_EVENT_NULL,
} kp_event;

/* `value` lasts until it returns, and has a `name` only in an object. Returning false ends the walk
 * with KP_ERROR_CANCELLED. */
typedef bool (*kp_event_fn)(void *context, kp_event event, const kp_cell *value);

/* Gives the result's entry in the JSON report, under kp_report_write's `flags`. */
KP_API KP_MUST_CHECK kp_status kp_result_walk(const kp_result *result, unsigned flags,
                                              kp_event_fn take, void *context, kp_error *error);

#ifdef __cplusplus
}
#endif

#endif

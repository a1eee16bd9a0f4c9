/* What a run found. An engine fills in the counts and examples, kp_result_judge turns them into a
 * verdict, and the writers in report/ only read. All text lives in the report's arena or the suite.
 */
#ifndef KP_MODEL_RESULT_H
#define KP_MODEL_RESULT_H

#include "base/arena.h"
#include "base/notes.h"
#include "model/check.h"

#include <keyproof/results.h>

typedef struct kp_locator {
    const char *name;
    kp_text value;
} kp_locator;

/* Cells and keys are valid UTF-8, and may hold control codes and zero bytes. */
struct kp_row {
    const char *file;       /* as the file system spells it: maybe not UTF-8 */
    uint64_t row;           /* among the file's data rows, from 1; 0 when it has no such place */
    uint64_t line;          /* from 1; 0 when the file is not text */
    const kp_text *cells;   /* one for each of the result's `columns` */
    const char *focus_node; /* its IRI, in RDF and in a workflow's view; else NULL */
    const kp_locator *locators; /* in a database, what tells it from the others */
    size_t locator_count;
    bool is_history;

    /* Only a row that fails on its own has these. */
    const kp_text *key;  /* its value of each field */
    const char *message; /* or NULL */
};

struct kp_group {
    const kp_text *key; /* one for each field, as the first row spells it */
    uint64_t count;
    uint64_t history_count; /* of those */
    const kp_row *rows;     /* the first ones: history's, and then the batch's */
    size_t row_count;
    const size_t *differing; /* indexes of the `columns` in which `rows` disagree, but for the id */
    size_t differing_count;
    bool ids_differ; /* `rows` disagree in `id_column` too, which their places show */
    size_t id_column;
    const char *const *uncompared; /* fields that were not read, or that only look alike */
    size_t uncompared_count;
    uint64_t known_count; /* its rows in the baseline; 0 when it is not there */
};

/* Duplicate groups, set against a baseline. */
typedef struct kp_baseline_counts {
    uint64_t new_groups;   /* not in it, or with more rows than there */
    uint64_t grown_groups; /* the latter */
    uint64_t new_records;  /* all rows of the new groups */
    uint64_t known_groups;
    uint64_t fixed_groups; /* in it, and no longer duplicates */
} kp_baseline_counts;

typedef struct kp_warning {
    const char *text;
    struct kp_warning *next;
} kp_warning;

struct kp_result {
    kp_check check;
    const kp_container *container;
    const char *container_name; /* as the check gives it, or NULL */
    bool is_on_data; /* the container is the suite's data as a whole, and has no name of its own */

    const kp_rule *variant; /* of the check's rule, that the data called for; or NULL */
    bool is_skipped;        /* its database lacks the table, so the run will drop it */

    kp_verdict verdict;
    const char *message;  /* the shape anomaly of a failure, the cause of an error, else NULL */
    bool is_unread;       /* the error is that the data could not be read */
    kp_warning *warnings; /* those of the report's that are about this check */

    uint64_t container_records; /* before any filter; 0 when they were not counted */
    uint64_t records;           /* N */
    uint64_t anomalous_records; /* K */
    uint64_t duplicate_groups;  /* or for a check with a target, the keys that that lacks */
    uint64_t clashing_records;  /* with history */
    uint64_t groups_by_size[KP_SIZE_CLASSES];
    uint64_t distinct_count;
    bool exact;
    bool has_baseline; /* so the verdict, the examples and the failed rows are of new groups */
    kp_baseline_counts baseline;

    const char *const *columns; /* the container's, when there are examples */
    size_t column_count;
    const kp_group *groups; /* the largest, ties in order of first appearance */
    size_t group_count;
    const kp_row *failing_rows; /* the first that fail on their own */
    size_t failing_row_count;
    const kp_result *misread;
};

static inline const kp_rule *kp_rule_of(const kp_result *result) {
    return result->variant != NULL ? result->variant : result->check.rule;
}

/* The rows, and the groups, that count against the check. */
static inline uint64_t kp_failing_records(const kp_result *result) {
    return result->has_baseline ? result->baseline.new_records : result->anomalous_records;
}

static inline uint64_t kp_failing_groups(const kp_result *result) {
    return result->has_baseline ? result->baseline.new_groups : result->duplicate_groups;
}

typedef KP_VECTOR(kp_skipped) kp_skips;

typedef struct kp_file_id {
    uint64_t device;
    uint64_t inode;
} kp_file_id;

struct kp_report {
    kp_arena arena;
    KP_VECTOR(kp_result) results; /* in the suite's order */
    kp_skips skipped;
    KP_VECTOR(kp_file_id) inputs; /* which no output may replace */
    kp_notes warnings;
    kp_notes errors;      /* the causes of results in error, and of outputs that were not written */
    const char *baseline; /* the path of the one that the run is held to, or NULL */
    kp_written_baseline written; /* its `path` is NULL when none was asked for */
    bool has_written;
};

/* Sets `verdict` and `message` from the counts, and warns when nothing was asserted. */
KP_MUST_CHECK kp_status kp_result_judge(kp_result *result, kp_report *report, kp_error *error);

/* Those of the check's `others`, with commas between them. */
void kp_add_labels(kp_buffer *out, const kp_check *check);

/* Adds to the report's warnings, and to the result's. False when out of memory. */
KP_MUST_CHECK KP_PRINTF(3, 4) bool kp_result_warn(kp_result *result, kp_report *report,
                                                  const char *format, ...);

/* Notes a file that the run reads. False when out of memory. */
KP_MUST_CHECK bool kp_report_add_input(kp_report *report, const char *path);

/* Fails if the path leads to such a file. */
KP_MUST_CHECK kp_status kp_report_protect_data(const kp_report *report, const char *path,
                                               kp_error *error);

/* Likewise, or to a baseline of the run. */
KP_MUST_CHECK kp_status kp_report_protect_inputs(const kp_report *report, const char *path,
                                                 kp_error *error);

/* Notes a check that is left out because its table has no data. */
KP_MUST_CHECK kp_status kp_report_skip_missing(kp_report *report, const char *table,
                                               const kp_check *check, kp_error *error);

/* For what follows the verdicts. They stand when it fails, but the run's outcome is an error. Fails
 * only when the run can't go on. */
KP_MUST_CHECK kp_status kp_report_note_failure(kp_report *report, kp_status status,
                                               kp_error *error);

/* Ends a check in error with `cause`, which is copied to the result and to the report's errors. */
KP_MUST_CHECK kp_status kp_result_abandon(kp_result *result, kp_report *report, const char *cause,
                                          kp_error *error);

#endif

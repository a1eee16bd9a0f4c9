/* keyproof: prove that a key is unique, or show exactly which rows break it.
 *
 * Describe the work in a suite, run it, and write the report, or read it with results.h:
 *
 *     kp_suite_new(&suite, &error);
 *     kp_suite_set_data(suite, "{\"path\": \"orders.parquet\"}", &error);
 *     kp_suite_add_check(suite, "{\"rule\": \"unique\", \"fields\": [\"id\"]}", &error);
 *     kp_suite_run(suite, NULL, &report, &error);
 *     kp_report_write(report, KP_FORMAT_TEXT, 0, stdout, &error);
 *
 * Checks and containers are JSON objects with the keys of a check file, so that every front end
 * shares one vocabulary and one validation. Text is UTF-8.
 *
 * The library never exits, prints or keeps global state. Different handles may be used from
 * different threads at once. There is one exception: reading a SQLite file under `roots` adds two
 * VFSs to the process's SQLite, and wraps its open and stat for paths in /proc/self/fd.
 */
#ifndef KEYPROOF_KEYPROOF_H
#define KEYPROOF_KEYPROOF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KP_API __attribute__((visibility("default")))
#define KP_MUST_CHECK __attribute__((warn_unused_result))

/* The library's version, such as "0.1.0". */
KP_API const char *kp_version(void);

typedef enum kp_status {
    KP_OK = 0,
    KP_ERROR_USAGE,  /* a check, container or option makes no sense */
    KP_ERROR_DATA,   /* the data is malformed, or can't be read exactly */
    KP_ERROR_SYSTEM, /* a file can't be opened, read or written */
    KP_ERROR_MEMORY,
    KP_ERROR_CANCELLED,
} kp_status;

/* Owned by the caller, and filled by any call that returns other than KP_OK. */
typedef struct kp_error {
    kp_status status;
    char message[2048]; /* cause, place and remedy; may span lines */
} kp_error;

/* ---- Suites: the checks, and the data that they run on ---- */

typedef struct kp_suite kp_suite;

KP_API KP_MUST_CHECK kp_status kp_suite_new(kp_suite **suite, kp_error *error);

/* Accepts NULL. Free a suite only after its reports. */
KP_API void kp_suite_free(kp_suite *suite);

/* Sets the container for checks that have none of their own. `path` is a file, folder, glob or
 * "-" for standard input, or a list of them. A database has a `url` and a `table` instead. */
KP_API KP_MUST_CHECK kp_status kp_suite_set_data(kp_suite *suite, const char *container_json,
                                                 kp_error *error);

/* Adds one check. Results keep the order in which checks were added. */
KP_API KP_MUST_CHECK kp_status kp_suite_add_check(kp_suite *suite, const char *check_json,
                                                  kp_error *error);

/* Adds the checks of a YAML or JSON file, or of all such files below a folder. */
KP_API KP_MUST_CHECK kp_status kp_suite_add_file(kp_suite *suite, const char *path,
                                                 kp_error *error);

/* ---- Running ---- */

/* Told how far a step has come, from 0 to 1, from any thread but never from two at once.
 * Returning false cancels the run. */
typedef bool (*kp_progress_fn)(void *context, const char *step, double fraction);

#define KP_UNLIMITED SIZE_MAX

/* Start from KP_RUN_OPTIONS_INIT. Later releases only add members at the end. */
typedef struct kp_run_options {
    size_t size;             /* sizeof(kp_run_options), as the caller was compiled */
    size_t example_groups;   /* duplicate groups to show; with 0, no rows are fetched */
    size_t example_rows;     /* rows to show of each group */
    size_t threads;          /* 0: one for each core */
    const char *temp_dir;    /* NULL: $TMPDIR, else /tmp */
    const char *failed_rows; /* a .csv, .jsonl or .parquet file for every failing row, or NULL */
    const char *const *only; /* names or tags of the checks to run, ended by NULL; NULL: all */
    bool fail_on_empty;      /* as if every check had `fail_on_empty` */
    kp_progress_fn progress;
    void *progress_context;
    const char *const *variables; /* "name=value" for each {{ name }} in a filter */
    size_t variable_count;
    /* Bytes that the run may add to the process, give or take 64 MB; the rest spills to `temp_dir`.
     * 0: three quarters of what the machine or the cgroup allows. */
    size_t memory_limit;
    /* Folders, ended by NULL, outside which no data is read, whatever the links; NULL: any.
     * One may be in s3:// or https://. With roots, a path on a disk is never a pattern. */
    const char *const *roots;
    /* Runs checks of files and catalog tables on Spark: JSON with `master` or `remote`, and any
     * `settings`. NULL: the local engine. */
    const char *spark;
    /* A file of known duplicates, beyond which a Unique check fails; and one in which kp_suite_run
     * records today's. Either may be NULL. When they are one file, it only shrinks. */
    const char *baseline;
    const char *write_baseline;
    bool skip_missing_tables; /* as if every check had `skip_missing_tables` */
    bool failed_row_lines;    /* failed rows have `_line` too, where they start in a text file */
    /* `roots` are as realpath gave them, so one that becomes a link holds nothing. */
    bool roots_are_resolved;
    bool keeps_misread_cells; /* for kp_result_misread */
    /* With `roots`, a container's `index` only asks for one, which is kept here. NULL: none is. */
    const char *index_dir;
} kp_run_options;

#define KP_RUN_OPTIONS_INIT \
    { .size = sizeof(kp_run_options), .example_groups = 10, .example_rows = 10 }

typedef struct kp_report kp_report;

/* Runs the checks; `options` may be NULL. A check that can't be made is no error of this call:
 * the report holds its cause, and the other checks still run. */
KP_API KP_MUST_CHECK kp_status kp_suite_run(const kp_suite *suite, const kp_run_options *options,
                                            kp_report **report, kp_error *error);

/* Fails at the first check whose data, fields or filter would keep it from running. It reads only
 * what it takes to learn the fields' types and to answer a filter's subqueries. */
KP_API KP_MUST_CHECK kp_status kp_suite_verify(const kp_suite *suite, const kp_run_options *options,
                                               kp_error *error);

/* `text` is as reports show it: not terminated, and NULL for NULL. */
typedef struct kp_cell {
    const char *name;
    const char *text;
    size_t size;
} kp_cell;

/* The cells last until it returns. Returning false cancels the run. */
typedef bool (*kp_row_fn)(void *context, const kp_cell *cells, size_t count);

/* Runs a suite whose checks are all on one container, and gives `take` each row that `failed_rows`
 * would hold. It fails if a check can't be made. */
KP_API KP_MUST_CHECK kp_status kp_suite_each_failed_row(const kp_suite *suite,
                                                        const kp_run_options *options,
                                                        kp_row_fn take, void *context,
                                                        kp_error *error);

/* ---- Reports ---- */

/* The values are the command's exit statuses. */
typedef enum kp_outcome {
    KP_OUTCOME_PASSED = 0, /* no check failed, other than those of severity `warning` */
    KP_OUTCOME_FAILED = 1,
    KP_OUTCOME_ERROR = 2, /* something could not be checked or written */
} kp_outcome;

typedef enum kp_format {
    KP_FORMAT_TEXT,
    KP_FORMAT_JSON,
    KP_FORMAT_JUNIT, /* XML for CI systems */
    KP_FORMAT_HTML,  /* one page that needs no other file */
} kp_format;

enum {
    KP_WRITE_COLOUR = 1, /* terminal colours, in the text format */
    /* In JSON, a check has `columns`, and each of its rows `cells`. It also has its own `warnings`,
     * `container_records` if the read counted them, and `unread` if the read failed. */
    KP_WRITE_WHOLE_ROWS = 2,
};

KP_API kp_outcome kp_report_outcome(const kp_report *report);

/* The different causes of KP_OUTCOME_ERROR, from index 0; NULL past the last. The report owns
 * the text. */
KP_API const char *kp_report_error(const kp_report *report, size_t index);

KP_API KP_MUST_CHECK kp_status kp_report_write(const kp_report *report, kp_format format,
                                               unsigned flags, FILE *stream, kp_error *error);

/* Writes the report to a file, which is replaced whole or not at all. */
KP_API KP_MUST_CHECK kp_status kp_report_save(const kp_report *report, kp_format format,
                                              const char *path, kp_error *error);

/* Accepts NULL. */
KP_API void kp_report_free(kp_report *report);

#ifdef __cplusplus
}
#endif

#endif

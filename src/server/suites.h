/* Checks on one container, through the library's public API. `data` is the container as JSON, and
 * `definitions` an array of stored checks. */
#ifndef KP_SERVER_SUITES_H
#define KP_SERVER_SUITES_H

#include "server/values.h"

/* What the server keeps of a kp_result. Its messages are reworded as server/advice.h says. */
typedef struct srv_result {
    kp_verdict verdict;
    json_t *cause; /* of an error; else NULL */
    bool is_unread;
    int64_t records; /* each count is 0 when the result lacks it */
    int64_t anomalous_records;
    int64_t container_records;
    int64_t distinct_count;
    json_t *evidence; /* its entry in the JSON report, with whole rows */
    json_t *misread;  /* likewise as the first release had it, and may have stored it; or NULL */
} srv_result;

typedef struct srv_report {
    srv_result *results; /* one for each definition */
    size_t count;
    json_t *errors;
    json_t *warnings;
} srv_report;

/* Fails if one makes no sense; and, unless `data` is NULL, if it doesn't fit the data. */
KP_MUST_CHECK kp_status srv_suite_verify(srv_work *work, const char *data,
                                         const json_t *definitions, const kp_run_options *options);

/* After a failure, the report is zeroed. */
KP_MUST_CHECK kp_status srv_suite_run(srv_work *work, const char *data, const json_t *definitions,
                                      const kp_run_options *options, srv_report *report);

/* For a run that failed with the work's error: `count` results that have it as their cause. */
KP_MUST_CHECK kp_status srv_report_failure(srv_work *work, size_t count, srv_report *report);

/* Gives `take` each row that fails one check, with its `_line`. */
KP_MUST_CHECK kp_status srv_suite_each_failed_row(srv_work *work, const char *data,
                                                  json_t *definition, const kp_run_options *options,
                                                  kp_row_fn take, void *context);

#endif

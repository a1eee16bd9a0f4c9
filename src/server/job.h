/* An operation that a background thread is carrying out. */
#ifndef KP_SERVER_JOB_H
#define KP_SERVER_JOB_H

#include "base/notes.h"
#include "server/work.h"

typedef struct srv_tally {
    int64_t containers, analyzed, records;
    int64_t passed, failed, unasserted, in_error; /* checks */
    int64_t anomalies;
} srv_tally;

typedef struct srv_progress {
    char json[2048];
} srv_progress;

/* An operation's `status`. `step` may be NULL. */
srv_progress srv_progress_json(const srv_tally *tally, const char *step, double fraction);

typedef struct srv_job {
    srv_work *work;
    int64_t id;
    int64_t datastore;
    const json_t *request;
    kp_run_options options; /* which report progress, and cancel after an abort */
    srv_tally tally;
    kp_notes errors; /* any makes it a failure */
    kp_notes warnings;
    int64_t next_report;
} srv_job;

/* Stores the progress. KP_ERROR_CANCELLED when the operation has been aborted or deleted. */
KP_MUST_CHECK kp_status srv_job_report(srv_job *job, const char *step, double fraction,
                                       kp_error *error);

/* Carries out the oldest queued operation of a datastore that has none running, if there is one. */
KP_MUST_CHECK kp_status srv_job_take_next(srv_work *work, bool *had_work);

#endif

/* Following the rows of a Not Null check's record anomalies from scan to scan.
 *
 * A scan shows only the first failing rows, and each anomaly takes the one that is most like its
 * own. When more fail than were shown, and an open anomaly is left over, all failing rows are read
 * for it. So an anomaly is resolved when its row is mended, and not when others push it aside. */
#ifndef KP_SERVER_FAILING_ROWS_H
#define KP_SERVER_FAILING_ROWS_H

#include "server/likeness.h"

typedef enum srv_fate {
    SRV_UNKNOWN, /* its row may fail still */
    SRV_FAILING,
    SRV_MENDED,
    SRV_COVERED, /* by another anomaly of the same row */
} srv_fate;

typedef struct srv_record {
    int64_t anomaly; /* 0 for a row that has none yet */
    srv_fate fate;
    json_t *entry;   /* of a failing row, as in a result's `record_anomalies` */
    json_t *example; /* likewise */
} srv_record;

/* A check's part of a scan. */
typedef struct srv_checked {
    int64_t operation;
    int64_t container;
    int64_t check;
    const char *data;
    const char *reading; /* CHECK_READING, from before the run */
    json_t *definition;
    const srv_result *result;
    srv_record *records;
    size_t record_count;
    bool knows_rows; /* each row that was shown has an anomaly from an earlier scan */
} srv_checked;

/* Sets the last three members. It may read the data, so no transaction is open. `counts` is for
 * srv_likeness_weigh. */
KP_MUST_CHECK kp_status srv_failing_rows_follow(srv_work *work, srv_checked *checked,
                                                const kp_run_options *options, srv_report *counts);

#endif

/* From a check's result to its history and its anomalies.
 *
 * An anomaly `persists` until a scan shows that its finding is gone. Meanwhile the finding opens no
 * other: an open anomaly is brought up to date, one that was resolved by hand is reopened, and one
 * that was dismissed stays so for as long as the finding is just the same. */
#ifndef KP_SERVER_FINDINGS_H
#define KP_SERVER_FINDINGS_H

#include "server/work.h"

typedef struct srv_findings {
    srv_work *work;
    int64_t operation;
    int64_t datastore;
    int64_t container;
    bool resolves;    /* open anomalies whose finding is gone */
    json_t *warnings; /* of the read that gave the results; may be NULL */
    json_t *opened;   /* gets the ids of anomalies that are opened or reopened */
} srv_findings;

/* `result` is the check's entry in the JSON report. */
KP_MUST_CHECK kp_status srv_findings_store(srv_findings *findings, int64_t check,
                                           json_t *definition, json_t *result);

#endif

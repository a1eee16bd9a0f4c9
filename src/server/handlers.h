/* The handler of each operation in openapi.yaml. */
#ifndef KP_SERVER_HANDLERS_H
#define KP_SERVER_HANDLERS_H

#include "server/request.h"

/* What the router sets up around a handler. */
typedef enum srv_manner {
    SRV_ON_ITS_OWN,
    SRV_READS_STATE,  /* one snapshot */
    SRV_WRITES_STATE, /* one transaction, committed before the answer is sent */
    SRV_READS_DATA,   /* a reader's turn; no transaction, since that would hold up other writers */
} srv_manner;

typedef struct srv_action {
    const char *operation_id;
    srv_handler *handle;
    srv_manner manner;
    const struct srv_kind *kind; /* for a handler that serves several; else NULL */
} srv_action;

/* NULL when there is none. */
const srv_action *srv_action_named(const char *operation_id);

/* status.c */
srv_handler srv_get_status, srv_get_description, srv_get_changes, srv_get_token;

/* datastores.c */
srv_handler srv_list_datastores, srv_save_datastore, srv_update_datastore, srv_delete_datastore;

/* containers.c */
srv_handler srv_list_containers, srv_name_containers, srv_update_container, srv_delete_container,
    srv_suggest_checks;

/* checks.c */
srv_handler srv_list_checks, srv_list_results, srv_save_check, srv_validate_check, srv_delete_check,
    srv_delete_checks;

/* operations.c */
srv_handler srv_list_operations, srv_run_operation, srv_abort_operation;

/* schedules.c */
srv_handler srv_list_schedules, srv_create_schedule, srv_update_schedule;

/* anomalies.c */
srv_handler srv_list_anomalies, srv_update_anomaly, srv_update_anomalies, srv_triage_anomalies,
    srv_delete_anomaly, srv_delete_anomalies;

/* evidence.c */
srv_handler srv_get_evidence, srv_download_evidence, srv_download_failed_rows;

/* workflows.c */
srv_handler srv_list_workflows, srv_run_workflow, srv_list_records;

#endif

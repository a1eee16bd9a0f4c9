#include "server/handlers.h"

#include "server/items.h"

static kp_status get_item(srv_request *request) {
    return srv_answer_item(request, request->kind, request->id);
}

static kp_status delete_item(srv_request *request) {
    return srv_delete_item(request, request->kind, request->parameters);
}

static const srv_action actions[] = {
    {"getStatus", srv_get_status, SRV_ON_ITS_OWN, NULL},
    {"getDescription", srv_get_description, SRV_ON_ITS_OWN, NULL},
    {"getChanges", srv_get_changes, SRV_ON_ITS_OWN, NULL},
    {"getToken", srv_get_token, SRV_ON_ITS_OWN, NULL},
    {"listDatastores", srv_list_datastores, SRV_READS_STATE, NULL},
    {"getDatastore", get_item, SRV_READS_STATE, &srv_datastores},
    {"createDatastore", srv_save_datastore, SRV_READS_DATA, NULL},
    {"updateDatastore", srv_update_datastore, SRV_ON_ITS_OWN, NULL},
    {"deleteDatastore", srv_delete_datastore, SRV_WRITES_STATE, NULL},
    {"listContainers", srv_list_containers, SRV_READS_STATE, NULL},
    {"nameContainers", srv_name_containers, SRV_READS_STATE, NULL},
    {"getContainer", get_item, SRV_READS_STATE, &srv_containers},
    {"updateContainer", srv_update_container, SRV_READS_DATA, NULL},
    {"deleteContainer", srv_delete_container, SRV_WRITES_STATE, NULL},
    {"suggestChecks", srv_suggest_checks, SRV_READS_DATA, NULL},
    {"listChecks", srv_list_checks, SRV_READS_STATE, NULL},
    {"getCheck", get_item, SRV_READS_STATE, &srv_checks},
    {"listResults", srv_list_results, SRV_READS_STATE, NULL},
    {"createCheck", srv_save_check, SRV_ON_ITS_OWN, NULL},
    {"updateCheck", srv_save_check, SRV_ON_ITS_OWN, NULL},
    {"validateCheck", srv_validate_check, SRV_READS_DATA, NULL},
    {"deleteCheck", srv_delete_check, SRV_WRITES_STATE, NULL},
    {"deleteChecks", srv_delete_checks, SRV_WRITES_STATE, NULL},
    {"listOperations", srv_list_operations, SRV_READS_STATE, NULL},
    {"getOperation", get_item, SRV_READS_STATE, &srv_operations},
    {"runOperation", srv_run_operation, SRV_WRITES_STATE, NULL},
    {"abortOperation", srv_abort_operation, SRV_WRITES_STATE, NULL},
    {"listSchedules", srv_list_schedules, SRV_READS_STATE, NULL},
    {"getSchedule", get_item, SRV_READS_STATE, &srv_schedules},
    {"createSchedule", srv_create_schedule, SRV_WRITES_STATE, NULL},
    {"updateSchedule", srv_update_schedule, SRV_WRITES_STATE, NULL},
    {"deleteSchedule", delete_item, SRV_WRITES_STATE, &srv_schedules},
    {"listAnomalies", srv_list_anomalies, SRV_READS_STATE, NULL},
    {"getAnomaly", get_item, SRV_READS_STATE, &srv_anomalies},
    {"updateAnomaly", srv_update_anomaly, SRV_WRITES_STATE, NULL},
    {"updateAnomalies", srv_update_anomalies, SRV_WRITES_STATE, NULL},
    {"triageAnomalies", srv_triage_anomalies, SRV_WRITES_STATE, NULL},
    {"deleteAnomaly", srv_delete_anomaly, SRV_WRITES_STATE, NULL},
    {"deleteAnomalies", srv_delete_anomalies, SRV_WRITES_STATE, NULL},
    {"getEvidence", srv_get_evidence, SRV_READS_STATE, NULL},
    {"downloadEvidence", srv_download_evidence, SRV_READS_STATE, NULL},
    {"downloadFailedRows", srv_download_failed_rows, SRV_READS_DATA, NULL},
    {"listWorkflows", srv_list_workflows, SRV_ON_ITS_OWN, NULL},
    {"runWorkflow", srv_run_workflow, SRV_READS_DATA, NULL},
    {"listRecords", srv_list_records, SRV_READS_STATE, NULL},
};

const srv_action *srv_action_named(const char *operation_id) {
    for (size_t index = 0; index < KP_COUNT(actions); index++) {
        if (kp_string_equal(actions[index].operation_id, operation_id)) {
            return &actions[index];
        }
    }
    return NULL;
}

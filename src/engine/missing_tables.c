#include "engine/missing_tables.h"

kp_status kp_task_miss_table(kp_task *task, const kp_container *table, kp_error *error) {
    kp_result *result = task->result;
    if (result->check.skip_missing_tables) {
        result->is_skipped = task->is_done = task->is_abandoned = true;
        return kp_report_skip_missing(task->engine->report, table->name, &result->check, error);
    }
    kp_error cause;
    kp_error_set(&cause, error->status, "%s%s", error->message,
                 result->container_name != NULL ? " (--skip-missing-tables skips its checks)" : "");
    const kp_status status = kp_task_abandon(task, &cause);
    *error = status == KP_OK ? *error : cause;
    return status;
}

kp_status kp_drop_skipped_results(kp_report *report, kp_error *error) {
    size_t kept = 0;
    for (size_t index = 0; index < report->results.count; index++) {
        report->results.items[kept] = report->results.items[index];
        kept += !report->results.items[index].is_skipped;
    }
    report->results.count = kept;
    return kept > 0 ? KP_OK
                    : KP_FAIL(error, KP_ERROR_USAGE,
                              "no check to run: the database has none of the tables; name the one "
                              "that holds them");
}
